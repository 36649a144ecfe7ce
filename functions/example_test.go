package functions_test

import (
	"context"
	"fmt"
	"log"

	"github.com/virga/virga"
	f "github.com/virga/virga/functions"
)

func Example() {
	ctx := context.Background()
	s, err := virga.NewSession(ctx, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = s.Close() }()

	id := virga.Col("id")
	fmt.Println(s.Numbers(1, 5).Select(f.Sum(id), f.Round(f.Sqrt(f.Avg(id)), 2)).Collect(ctx))
	// Output: [[10 1.58]] <nil>
}
