// Package feed is the sources of streams. Each cuts what arrives into pieces, which a checkpoint records before a batch reads them.
package feed

import (
	"context"
	"encoding/json"

	"github.com/virga/virga/internal/data/sqlerr"
	"github.com/virga/virga/internal/source"
	"github.com/virga/virga/internal/source/formats"
	"github.com/virga/virga/internal/source/jdbc"
	"github.com/virga/virga/internal/source/kafka"
	"github.com/virga/virga/internal/sql/ast"
)

// Feed is one source of one query. Its pieces and its position are a stored format.
type Feed interface {
	// Name tells it from another query's source. It holds no secret.
	Name() string
	// Start goes to a position, or for nil to where a new query begins.
	Start(ctx context.Context, position json.RawMessage) error
	// Bound has Next give nothing that arrives from now on.
	Bound(ctx context.Context) error
	// Next returns what follows the position, or nil if nothing has arrived. If isWhole is set, it heeds no limit on a batch.
	Next(ctx context.Context, isWhole bool) (piece any, err error)
	// Rows returns those of a piece, which may be of an earlier run. For nil it gives none, and needs no Start.
	Rows(ctx context.Context, piece json.RawMessage) (ast.Relation, error)
	// Advance moves the position past a piece.
	Advance(piece json.RawMessage) error
	Position() any
	// Offset is the position in brief, for reports.
	Offset() any
	Close()
}

// Env is what a feed needs from its session.
type Env struct {
	source.Env
	// InfersSchema lets files be read without one.
	InfersSchema bool
}

// New checks a source's options. It does not connect.
func New(ctx context.Context, read *ast.Files, env Env) (Feed, error) {
	format := formats.Name(read.Format)
	open := map[string]func(*ast.Files) (Feed, error){"rate": newRate, "rate-micro-batch": newRateOfBatches, "socket": newSocket, kafka.Format: newTopics}[format]
	switch {
	case format == jdbc.Format:
		return nil, sqlerr.Unsupported.New("The format `jdbc` cannot be read as a stream.")
	case open == nil:
		return newFiles(ctx, read, env)
	case read.Path != "" || read.Schema != nil:
		return nil, sqlerr.Unsupported.New("The source `%s` takes no path and no schema.", format)
	}
	return open(read)
}

// decode leaves a value as it is for a piece or a position that is nil.
func decode(stored json.RawMessage, into any) error {
	if stored == nil {
		return nil
	}
	return json.Unmarshal(stored, into)
}
