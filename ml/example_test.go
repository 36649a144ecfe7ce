package ml_test

import (
	"context"
	"fmt"
	"log"

	"github.com/virga/virga"
	"github.com/virga/virga/ml"
)

func Example() {
	ctx := context.Background()
	s, err := virga.NewSession(ctx, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = s.Close() }()

	rides := s.Numbers(1, 100).Select(virga.Expr("id AS km"), virga.Expr("3 + 2 * id AS fare"))
	model, err := ml.Fit(ctx, ml.Pipeline{
		ml.VectorAssembler{InputCols: []string{"km"}, OutputCol: "features"},
		ml.LinearRegression{LabelCol: "fare"},
	}, rides)
	if err != nil {
		log.Fatal(err)
	}
	long := s.Numbers(200, 201).Select(virga.Expr("id AS km"))
	fmt.Println(model.Transform(long).Select(virga.Expr("round(prediction)")).Collect(ctx))
	// Output: [[403]] <nil>
}
