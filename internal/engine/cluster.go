package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/virga/virga/internal/block"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/driver"
	"github.com/virga/virga/internal/exec"
	"github.com/virga/virga/internal/function/expr"
	"github.com/virga/virga/internal/job"
	"github.com/virga/virga/internal/sql/distribute"
	"github.com/virga/virga/internal/sql/physical"
)

// adaptiveJob is a query's job on a cluster. Its graph grows as fragments finish and their sizes become known.
type adaptiveJob struct {
	driver  *driver.Driver
	code    exec.Fragment
	cutter  *distribute.Cutter
	origins origins
	keeping *keeping

	fragments []*distribute.Fragment
	vertices  []job.Vertex // one for each of fragments
	rest      block.Set    // stands for the part of the plan that is not cut yet
	sizes     map[block.Set][]int64
}

func (s *Session) newJob(c *compiled, options distribute.Options) *adaptiveJob {
	return &adaptiveJob{driver: s.Driver, code: c.fragment, cutter: distribute.New(c.fragment.Plan, options), rest: block.NewSet(), origins: originsOf(tablesOf(c.optimized))}
}

func (s *Session) cutOf(ctx context.Context, c *compiled) (distribute.Options, error) {
	if s.Driver.IsProvisioned() {
		return s.provisionedCut(ctx, c)
	}
	return c.settings.cutFor(s.Driver.Instances()), nil
}

// runOnCluster is run for workers in other processes.
func (s *Session) runOnCluster(ctx context.Context, c *compiled, client job.Client, emit func(*vector.Batch) error) (report func() string, err error) {
	options, err := s.cutOf(ctx, c)
	if err != nil {
		return nil, err
	}
	j, profiles := s.newJob(c, options), map[int]map[int]physical.Profile{}
	j.keeping = c.keeping
	client.Revise = func(sizes map[block.Set][]int64) (*job.Graph, error) { return j.graph(sizes), nil }
	client.Result = func(_ block.Set, _ int, frames block.Frames) error {
		return exec.EachBatch(frames, expr.Types(c.fragment.Plan.Head().Output), emit)
	}
	client.Note = withProfiles(client.Note, func(vertex block.Set, noted exec.Profiles) {
		number := 1 + slices.IndexFunc(j.vertices, func(v job.Vertex) bool { return v.ID == vertex })
		if profiles[number] == nil {
			profiles[number] = map[int]physical.Profile{}
		}
		for id, profile := range noted {
			profiles[number][id] = profiles[number][id].Plus(profile)
		}
	})
	err = s.Driver.Run(ctx, j.graph(nil), client)
	return func() string { return distribute.Explain(j.fragments, j.sizesOf, profiles) }, err
}

// graph has a vertex for each fragment that can be cut so far. Until those are all,
// one more reads their outputs, which keeps them wanted. A revision replaces it before it can start.
func (j *adaptiveJob) graph(sizes map[block.Set][]int64) *job.Graph {
	var complete bool
	j.sizes = sizes
	j.fragments, complete = j.cutter.Cut(j.sizesOf)
	for _, f := range j.fragments[len(j.vertices):] {
		j.vertices = append(j.vertices, j.vertex(f))
	}
	graph := &job.Graph{Name: "query", Vertices: append(j.origins.vertices(), j.vertices...)}
	switch {
	case complete && j.keeping != nil:
		j.keeping.finish(graph, true)
		return graph
	case complete:
		graph.Vertices[len(graph.Vertices)-1].Result = job.Streamed
		return graph
	}
	read := map[*distribute.Fragment]bool{}
	rest := job.Vertex{ID: j.rest, Name: "the rest of the query", Code: j.code, Subtasks: 1, Result: job.Streamed, IsPlaceholder: true}
	for _, f := range slices.Backward(j.fragments) {
		if !read[f] {
			rest.Inputs = append(rest.Inputs, j.edge(f))
		}
		for _, input := range f.Inputs {
			read[input] = true
		}
	}
	for _, origin := range j.origins {
		rest.Inputs = append(rest.Inputs, origin.Edge())
	}
	if graph.Vertices = append(graph.Vertices, rest); j.driver.IsProvisioned() {
		graph.Forecast = j.forecast()
	}
	return graph
}

func (j *adaptiveJob) vertex(f *distribute.Fragment) job.Vertex {
	v := job.Vertex{ID: block.NewSet(), Name: fmt.Sprint("fragment ", f.Number), Subtasks: f.Tasks}
	code := j.code
	code.Plan, code.Shares, code.FirstShare = f.Plan, f.Shares, f.FirstShare
	for _, input := range f.Inputs {
		v.Inputs, code.Inputs = append(v.Inputs, j.edge(input)), append(code.Inputs, input.Number)
	}
	j.origins.connect(&v, &code)
	j.keeping.claim(&v)
	if v.Code = code; j.driver.IsPriced() {
		v.Key, v.Estimate = j.cutter.Key(f), f.Estimate()
	}
	return v
}

func (j *adaptiveJob) edge(from *distribute.Fragment) job.Edge {
	e := job.Edge{From: j.vertices[from.Number-1].ID, Partitions: from.Plan.Partitions, Pattern: job.Broadcast, Channel: job.File}
	if from.Plan.HashBy != nil {
		e.Pattern = job.Hash
	} else if from.Plan.RangeBy != nil {
		e.Pattern = job.Range
	}
	return e
}

func (j *adaptiveJob) sizesOf(f *distribute.Fragment) []int64 {
	if f.Number > len(j.vertices) {
		return nil
	}
	measured, finished := j.sizes[j.vertices[f.Number-1].ID]
	if !finished {
		return nil
	}
	// Empty partitions at the end may be missing.
	sizes := make([]int64, f.Plan.Partitions)
	copy(sizes, measured)
	return sizes
}
