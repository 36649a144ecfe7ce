package graph_test

import (
	"context"
	"fmt"
	"log"

	"github.com/virga/virga"
	"github.com/virga/virga/graph"
)

func Example() {
	ctx := context.Background()
	s, err := virga.NewSession(ctx, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = s.Close() }()

	roads := []graph.Edge[float64]{{Src: 1, Dst: 2, Value: 7.5}, {Src: 3, Dst: 2, Value: 1}, {Src: 9, Dst: 8, Value: 4}}
	g, err := graph.FromEdges(ctx, s.Parallelize(roads), 0.0)
	if err != nil {
		log.Fatal(err)
	}
	islands, err := g.ConnectedComponents(ctx)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(islands.SortByKey().Collect(ctx))
	// Output: [{1 1} {2 1} {3 1} {8 8} {9 8}] <nil>
}
