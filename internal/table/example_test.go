package table_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/varpath/varpath/internal/table"
)

func Example() {
	ctx := context.Background()
	saved := "dose;soil;yield\n0,5;clay;3,1\n1,5;sand;4,2\nNA;clay;3,8\n"
	training, err := table.Read(ctx, strings.NewReader(saved), table.Options{})
	if err != nil {
		log.Fatal(err)
	}
	schema, data, err := table.Learn(training, []string{"Yield"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(data.X, data.Y)

	query, err := schema.Read(ctx, strings.NewReader("SOIL,DOSE\nsand,2\n"), table.Options{})
	if err != nil {
		log.Fatal(err)
	}
	inputs, err := schema.Inputs(query)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(inputs.X)
	fmt.Println(inputs.Notices[0])
	// Output:
	// [[0.5 0 1 0] [1.5 0 0 1] [1 1 1 0]] [[3.1] [4.2] [3.8]]
	// [[2 0 0 1]]
	// Warning: column "dose" has 1 value outside the training range, 0.5 to 1.5: line 2.
}
