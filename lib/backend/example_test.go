package backend_test

import (
	"fmt"
	"log"

	"github.com/gomlx/gomlx/pkg/core/graph"

	"github.com/varpath/varpath/lib/backend"
)

func ExampleGet() {
	b, err := backend.Get()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(graph.MustExecOnce(b, graph.Square, []float32{1, 2, 3}).Value())
	// Output: [1 4 9]
}
