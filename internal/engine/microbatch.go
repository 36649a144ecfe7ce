package engine

import (
	"context"
	"maps"

	"github.com/virga/virga/internal/conf"
	"github.com/virga/virga/internal/data/sqlerr"
	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/function/expr"
	"github.com/virga/virga/internal/function/gauge"
	"github.com/virga/virga/internal/source"
	"github.com/virga/virga/internal/source/formats"
	"github.com/virga/virga/internal/source/inline"
	"github.com/virga/virga/internal/source/kept"
	"github.com/virga/virga/internal/sql/analyzer"
	"github.com/virga/virga/internal/sql/ast"
	"github.com/virga/virga/internal/sql/plan"
	"github.com/virga/virga/internal/store"
	"github.com/virga/virga/internal/stream/feed"
)

// Streaming holds the settings of streams.
type Streaming struct {
	// Checkpoints is the folder for those of queries that name none.
	Checkpoints                                   string
	Reports                                       int
	InfersSchema, RunsWithoutRows, FollowsFastest bool
}

var streamingSettings = map[string]setting{
	"spark.sql.streaming.checkpointLocation":       word("", func(s *settings) *string { return &s.streaming.Checkpoints }),
	"spark.sql.streaming.numRecentProgressUpdates": number("100", 1, func(s *settings) *int { return &s.streaming.Reports }),
	"spark.sql.streaming.schemaInference":          toggle(func(s *settings) *bool { return &s.streaming.InfersSchema }),
	"spark.sql.streaming.noDataMicroBatches.enabled": {"true", func(s *settings, value string) (err error) {
		s.streaming.RunsWithoutRows, err = conf.Bool(value)
		return err
	}},
	"spark.sql.streaming.multipleWatermarkPolicy": {"min", func(s *settings, value string) error {
		policy, err := conf.Choice("min", "max")(value)
		s.streaming.FollowsFastest = policy == "max"
		return err
	}},
}

func init() { maps.Copy(knownSettings, streamingSettings) }

// Streaming returns the session's settings for streams.
func (s *Session) Streaming() Streaming { return s.settings.Load().streaming }

// OnStream is the condition of what cannot be done with a stream.
var OnStream = sqlerr.Condition{Name: "UNSUPPORTED_FEATURE.STREAMING", SQLState: "0A000"}

// ErrStream is the error of an action on a stream.
var ErrStream = OnStream.New("Queries with streaming sources must be executed with writeStream.start().")

// NewFeed returns the source of a stream.
func (s *Session) NewFeed(ctx context.Context, read *ast.Files) (feed.Feed, error) {
	current := s.settings.Load()
	if s.Catalog.Source(formats.Name(read.Format)) != nil {
		return nil, sqlerr.Unsupported.New("The source `%s` cannot be read as a stream.", read.Format)
	}
	return feed.New(ctx, read, feed.Env{Env: source.Env{Zone: current.zone, Warn: current.warnOnce, Defaults: current.files}, InfersSchema: current.streaming.InfersSchema})
}

// withoutRows stands for a stream outside its query, where only its columns are wanted.
func (q *query) withoutRows(read *ast.Files) (analyzer.Arrived, error) {
	q.hasStream = true
	f, err := q.NewFeed(q.options.Env.Context, read)
	if err != nil {
		return analyzer.Arrived{}, err
	}
	rows, err := f.Rows(q.options.Env.Context, nil)
	return analyzer.Arrived{Name: f.Name(), Rows: rows}, err
}

// Batch runs the plans of one of a stream's batches, which share their time and the ids of their columns.
type Batch struct {
	q    *query
	kept []*kept.Table
}

// NewBatch returns one that began at a time, in microseconds.
func (s *Session) NewBatch(ctx context.Context, number, now int64, streams analyzer.Streams) *Batch {
	q := s.newQuery(ctx)
	q.options.Batch, q.options.Env.Now, q.options.Streams, q.hasStream = number, now, streams, true
	return &Batch{q: q}
}

// Options returns what the batch's query is analyzed with.
func (b *Batch) Options() analyzer.Options { return b.q.options }

// Analyze resolves a relation.
func (b *Batch) Analyze(relation ast.Relation) (*analyzer.Analysis, error) {
	return analyzer.Query(b.q.options.Env.Context, relation, b.q.options)
}

// Keep computes a plan, and leaves its rows on the workers.
func (b *Batch) Keep(root plan.Node) (source.Table, error) {
	table, err := b.q.keep(b.q.options.Env.Context, root, expr.Fields(root.Output()))
	if err != nil {
		return nil, err
	}
	b.kept = append(b.kept, table)
	return table, nil
}

// Release frees the rows that it has kept. A driver that makes little garbage would be minutes late in that.
func (b *Batch) Release() {
	for _, table := range b.kept {
		for _, set := range table.Origin.Own {
			b.q.Driver.Release(set)
		}
	}
}

// Collect computes a plan, and returns its rows.
func (b *Batch) Collect(root plan.Node) (*inline.Table, error) {
	return b.q.collect(b.q.options.Env.Context, root)
}

// JSON computes a plan of one row, and returns that as an object.
func (b *Batch) JSON(root plan.Node) (text string, _ error) {
	object := ast.Apply("to_json", ast.Apply("struct", &ast.Star{}), ast.Apply("map", ast.Text("ignoreNullFields"), ast.Text("false")))
	analysis, err := b.Analyze(ast.Project(&ast.Planned{Plan: root}, object))
	if err != nil {
		return "", err
	}
	table, err := b.Collect(analysis.Plan)
	if err != nil {
		return "", err
	}
	err = table.Each(func(batch *vector.Batch) error { text = batch.Row(0)[0].(string); return nil })
	return text, err
}

type (
	gaugesKey  struct{}
	stagingKey struct{}
)

// WithGauges has the queries of a context report what their gauges have read.
func WithGauges(ctx context.Context, board *gauge.Board) context.Context {
	return context.WithValue(ctx, gaugesKey{}, board)
}

// Staging lets a stream know of its files before they are committed. A write without files then commits nothing.
type Staging struct {
	Before func(store.Write, []store.Staged) error
	// NeedsNoFile says that the columns are known without one.
	NeedsNoFile bool
}

// WithStaging applies to the writes of a context.
func WithStaging(ctx context.Context, s Staging) context.Context {
	return context.WithValue(ctx, stagingKey{}, s)
}

// CheckWrite fails if rows with some columns could not be written to files. It writes nothing.
func (s *Session) CheckWrite(ctx context.Context, storage ast.Storage, columns []types.Field) error {
	w := fileWrite{query: s.newQuery(ctx), Storage: storage}
	code, err := w.code()
	if err == nil {
		_, err = w.transform(&ast.Analyzed{Columns: columns}, &code)
	}
	return err
}
