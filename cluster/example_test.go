package cluster_test

import (
	"context"
	"fmt"
	"log"

	"github.com/virga/virga"
	"github.com/virga/virga/cluster"
)

// inProcess is the least that a manager can be. A real one starts app.Executable on a machine, with a ticket.
type inProcess struct{ app cluster.Application }

func (inProcess) Offers(context.Context) ([]cluster.Offer, error) {
	return []cluster.Offer{{Type: cluster.Type{Name: "small", Cores: 1, Memory: 256 << 20}, Count: 1}}, nil
}

func (m inProcess) Run(ctx context.Context, instance cluster.Instance) error {
	return m.app.Embed(ctx, instance)
}

func (inProcess) Close() error { return nil }

func Example() {
	cluster.Register("mine", func(_ context.Context, app cluster.Application) (cluster.Manager, error) { return inProcess{app}, nil })

	ctx := context.Background()
	s, err := virga.NewSession(ctx, map[string]string{"spark.master": "mine"})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = s.Close() }()

	fmt.Println(s.Numbers(0, 1000).Count(ctx))
	// Output: 1000 <nil>
}
