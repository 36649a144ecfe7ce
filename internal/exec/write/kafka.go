package write

import (
	"context"

	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/function"
	"github.com/virga/virga/internal/ship"
	"github.com/virga/virga/internal/source/kafka"
)

// Kafka is a function.Transformer that sends its rows to topics, and makes none.
type Kafka struct {
	To kafka.Writer
}

func init() { ship.Register(Kafka{}) }

func (Kafka) String() string { return "write kafka" }

// Start implements function.Transformer.
func (k Kafka) Start(site function.TransformSite) (function.Transformation, error) {
	return producer{k.To, site.Env.Context}, nil
}

type producer struct {
	to  kafka.Writer
	ctx context.Context
}

func (p producer) Add(batch *vector.Batch, _ func(*vector.Batch) error) error {
	return p.to.Write(p.ctx, batch)
}

func (producer) EndGroup(func(*vector.Batch) error) error { return nil }
func (producer) Close()                                   {}
