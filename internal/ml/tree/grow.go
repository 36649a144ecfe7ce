package tree

import (
	"context"
	"math"
	"slices"

	"github.com/virga/virga/internal/function/draw"
	"github.com/virga/virga/internal/ml/dataset"
	"github.com/virga/virga/internal/rdd"
	"github.com/virga/virga/internal/ship"
)

// Options are the params of all kinds of trees.
type Options struct {
	// Classes is 0 for regression.
	Classes   int
	IsEntropy bool
	// Categories has the number of those of each categorical feature.
	Categories                 map[int]int
	MaxDepth, MaxBins, MinRows int
	MinWeightFraction, MinGain float64
	// MaxMemory bounds the bytes of the histograms in one job, unless it has just one node.
	MaxMemory int64
	Trees     int
	// FeaturesPerNode is how many a node chooses among.
	FeaturesPerNode int
	// Rate is how often a row counts for a tree, on average. With Bootstrap it may count more than once.
	Rate      float64
	Bootstrap bool
	Seed      int64
}

// grower grows the trees of one fit.
type grower struct {
	Options
	set    *dataset.Set
	rules  rules
	shared rdd.Broadcast[rules]
}

func newGrower(ctx context.Context, set *dataset.Set, o Options) (*grower, error) {
	columns, err := columnsOf(ctx, set, o)
	if err != nil {
		return nil, err
	}
	r := rules{measure{o.Classes, o.IsEntropy, set.IsWeighted}, columns, float64(o.MinRows), o.MinWeightFraction * set.Weight, o.MinGain}
	shared, err := rdd.NewBroadcast(set.App, r)
	return &grower{o, set, r, shared}, err
}

// bin returns the runs of a set, which the caller unpersists.
func (g *grower) bin(set *dataset.Set, bags bagging) *rdd.Data[binned] {
	runs := rdd.MapPartitionsWithIndex(set.Blocks, ship.Bind(binning{g.rules.Columns, bags}, binning.binner))
	rdd.Persist(runs, dataset.Kept)
	return runs
}

// Forest grows trees side by side. A decision tree is a forest of one.
func Forest(ctx context.Context, set *dataset.Set, o Options) (trees []Tree, _ error) {
	g, err := newGrower(ctx, set, o)
	if err != nil {
		return nil, err
	}
	runs := g.bin(set, bagging{o.Trees, o.Rate, o.Bootstrap, o.Seed})
	defer runs.Unpersist()
	roots, err := g.grow(ctx, runs, o.Trees, o.Seed)
	for _, root := range roots {
		trees = append(trees, g.finish(root))
	}
	return trees, err
}

// shoot is a node of a tree that is growing.
type shoot struct {
	tree, depth         int
	seed                int64 // of the features that it may choose among
	stats               []float64
	parent, left, right *shoot
	test                test
	gain                float64
	// isWanted says that the node is open in the next job, where it has the number open, or leads to one that is.
	isWanted bool
	open     int32
}

// grow returns the roots of trees that have been grown, level by level, and pruned.
func (g *grower) grow(ctx context.Context, runs *rdd.Data[binned], trees int, seed int64) ([]*shoot, error) {
	roots, seeds := make([]*shoot, trees), draw.NewJava(seed)
	for i := range roots {
		roots[i] = &shoot{tree: i, stats: make([]float64, g.rules.Measure.width())}
	}
	level := slices.Clone(roots)
	for slices.Reverse(level); len(level) > 0; level = g.nextLevel(level) {
		for _, s := range level {
			s.seed = seeds.Long()
		}
		if err := g.splitAll(ctx, runs, roots, level); err != nil {
			return nil, err
		}
	}
	for _, root := range roots {
		g.prune(root)
	}
	return roots, nil
}

func (g *grower) splitAll(ctx context.Context, runs *rdd.Data[binned], roots, waiting []*shoot) error {
	for len(waiting) > 0 {
		r := g.plan(roots, waiting)
		histograms := rdd.Exchange(rdd.MapPartitions(runs, ship.Bind(r, round.counter)), min(g.set.Parts, len(r.Choices)))
		verdicts, err := rdd.Collect(ctx, rdd.MapPartitions(histograms, ship.Bind(r, round.judge)))
		if err != nil {
			return err
		}
		for _, v := range verdicts {
			waiting[v.Open].split(v)
		}
		waiting = waiting[len(r.Choices):]
	}
	return nil
}

// plan opens as many of the first waiting nodes as there is memory for.
func (g *grower) plan(roots, waiting []*shoot) round {
	r, bytes := round{Rules: g.shared}, int64(0)
	for i, s := range waiting {
		columns := g.choices(s.seed)
		if bytes += 8 * int64(g.rules.size(columns)); bytes > g.MaxMemory && i > 0 {
			break
		}
		r.Choices, s.open = append(r.Choices, columns), int32(i)
		for ; s != nil && !s.isWanted; s = s.parent {
			s.isWanted = true
		}
	}
	for _, root := range roots {
		var way route
		g.trace(&way, root, false)
		r.Routes = append(r.Routes, way)
	}
	return r
}

// trace adds to a route all nodes beneath s, or else the wanted ones, which it unmarks. It returns the place of s, or 0.
func (g *grower) trace(way *route, s *shoot, all bool) int32 {
	if s == nil || !all && !s.isWanted {
		return 0
	}
	at := int32(len(*way))
	*way, s.isWanted = append(*way, turn{}), false
	t := turn{s.test, g.trace(way, s.left, all), g.trace(way, s.right, all), s.open, g.rules.Measure.prediction(s.stats)}
	(*way)[at] = t
	return at
}

func (s *shoot) split(v verdict) {
	if s.stats = v.Total; v.Gain > 0 {
		s.test, s.gain = v.Test, v.Gain
		s.left = &shoot{tree: s.tree, depth: s.depth + 1, stats: v.Left, parent: s}
		s.right = &shoot{tree: s.tree, depth: s.depth + 1, stats: v.Right, parent: s}
	}
}

// isOpen reports whether a child may be split in turn.
func (g *grower) isOpen(s *shoot) bool {
	return s.depth < g.MaxDepth && math.Abs(g.rules.Measure.impurity(s.stats)) >= 0x1p-52
}

// prune joins leaves that predict the same.
func (g *grower) prune(s *shoot) {
	if s.left == nil {
		return
	}
	g.prune(s.left)
	g.prune(s.right)
	if m := g.rules.Measure; s.left.left == nil && s.right.left == nil && m.prediction(s.left.stats) == m.prediction(s.right.stats) {
		s.left, s.right = nil, nil
	}
}

func (g *grower) finish(root *shoot) Tree {
	t := g.appendNodes(nil, root)
	t.NumberLeaves()
	return t
}

func (g *grower) appendNodes(t Tree, s *shoot) Tree {
	m, at := g.rules.Measure, len(t)
	t = append(t, Node{Prediction: m.prediction(s.stats), Impurity: m.impurity(s.stats), Stats: s.stats[:m.own()], Rows: int64(m.rows(s.stats))})
	if s.left == nil {
		return t
	}
	t = g.appendNodes(t, s.left)
	t[at].Split, t[at].Gain, t[at].Right = g.rules.Columns[s.test.Column].split(s.test), s.gain, len(t)
	return g.appendNodes(t, s.right)
}

func (c column) split(t test) Split {
	if c.Thresholds != nil {
		return Split{Feature: c.Feature, Threshold: c.Thresholds[t.Last]}
	}
	s := Split{Feature: c.Feature, Categories: c.Bins}
	for category, isLeft := range t.IsLeft {
		if isLeft == 1 {
			s.LeftCategories = append(s.LeftCategories, float64(category))
		}
	}
	return s
}
