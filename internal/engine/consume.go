package engine

import (
	"context"

	"github.com/virga/virga/internal/data/sqlerr"
	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/exec/write"
	"github.com/virga/virga/internal/function"
	"github.com/virga/virga/internal/source/kafka"
	"github.com/virga/virga/internal/sql/ast"
)

var wrongSaveMode = sqlerr.Condition{Name: "UNSUPPORTED_DATA_SOURCE_SAVE_MODE", SQLState: "0A000"}

// discard writes the format noop: it computes every value, and keeps none.
func (s *Session) discard(ctx context.Context, st *ast.Write) (*Result, error) {
	if st.Mode != ast.Append && st.Mode != ast.Overwrite {
		return nil, wrongSaveMode.New("The format `noop` needs the mode append or overwrite.")
	}
	return s.consume(ctx, st, func([]types.Field) (function.Transformer, error) { return write.Discard{}, nil })
}

func (s *Session) sendToKafka(ctx context.Context, st *ast.Write) (*Result, error) {
	if st.Mode != ast.Append && st.Mode != ast.ErrorIfExists || st.Path != "" {
		return nil, wrongSaveMode.New("The format `kafka` only appends, and takes no path.")
	}
	return s.consume(ctx, st, func(columns []types.Field) (function.Transformer, error) {
		to, err := kafka.NewWriter(st.Options, columns)
		return write.Kafka{To: to}, err
	})
}

// consume gives a write's rows to code that makes no files.
func (s *Session) consume(ctx context.Context, st *ast.Write, codeFor func([]types.Field) (function.Transformer, error)) (*Result, error) {
	if len(st.PartitionBy)+len(st.SortBy)+st.Buckets > 0 {
		return nil, sqlerr.Unsupported.New("The format `%s` takes no partitionBy, bucketBy or sortBy.", st.Format)
	}
	rows, err := s.query(ctx, &ast.Derived{Input: st.Query, Build: func(input *ast.Analyzed) (ast.Relation, error) {
		code, err := codeFor(input.Columns)
		return &ast.Transform{Input: input, Code: code, Args: input.All(), Columns: write.Result, ForFiles: true}, err
	}})
	if err != nil {
		return nil, err
	}
	return &Result{Observations: rows.Observations}, rows.Each(ctx, func(*vector.Batch) error { return nil })
}
