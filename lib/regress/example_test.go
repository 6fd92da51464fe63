package regress_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/varpath/varpath/lib/regress"
)

func ExampleFit() {
	ctx := context.Background()
	table, err := regress.ReadFile(ctx, "../../notebooks/data/penguins.csv", regress.Format{})
	if err != nil {
		log.Fatal(err)
	}
	train, test, err := table.Split(0)
	if err != nil {
		log.Fatal(err)
	}
	// A low effort keeps the example quick.
	model, err := regress.Fit(ctx, train, regress.Settings{Targets: []string{"body_mass_g"}, Effort: 0.05})
	if err != nil {
		log.Fatal(err)
	}
	scores, err := model.Evaluate(ctx, test, regress.Solving{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("RMSE below 400 g:", scores[0].RMSE < 400)
	// Output: RMSE below 400 g: true
}

func ExampleModel_Predict() {
	ctx := context.Background()
	model, err := regress.Load("testdata/v1.model")
	if err != nil {
		log.Fatal(err)
	}
	row, err := model.Read(ctx, strings.NewReader("picked,slope,sun\n2020-06-01,north,8\n"), regress.Format{})
	if err != nil {
		log.Fatal(err)
	}
	predictions, err := model.Predict(ctx, row, regress.Solving{})
	if err != nil {
		log.Fatal(err)
	}
	for t, law := range predictions[0].Laws {
		fmt.Printf("%s: %.0f ± %.0f\n", model.Targets()[t], law.Mean(), law.SD())
	}
	// Output:
	// yield: 5 ± 2
	// grade: 3 ± 1
}
