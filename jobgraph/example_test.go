package jobgraph_test

import (
	"context"
	"fmt"
	"log"

	"github.com/virga/virga"
	"github.com/virga/virga/jobgraph"
)

// squares is a task. Its subtasks share the numbers below Limit.
type squares struct {
	Limit int
	Out   jobgraph.Out[int]
}

func (t *squares) Run(_ context.Context, subtask jobgraph.Subtask) error {
	for n := subtask.Index; n < t.Limit; n += subtask.Count {
		if err := t.Out.Send(n * n); err != nil {
			return err
		}
	}
	return nil
}

func Example() {
	ctx := context.Background()
	s, err := virga.NewSession(ctx, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = s.Close() }()

	source, merge := &squares{Limit: 6}, jobgraph.MergeBy(func(n int) int { return n })
	g := jobgraph.New("squares")
	g.Add("source", source).Subtasks(2)
	g.Add("merge", merge).Subtasks(1)
	g.Connect(&source.Out, &merge.In)
	result := g.Collect(&merge.Out)
	if err := g.Run(ctx, s); err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Records())
	// Output: [0 1 4 9 16 25]
}
