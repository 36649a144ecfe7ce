package tree

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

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
	tree int
	// place is 1 for a root. The children of a node have twice its place, and one more.
	place               uint32
	depth               int
	stats               []float64
	parent, left, right *shoot
	test                test
	gain                float64
	// isWanted says that the node is open in the next job, where it has the number open, or leads to one that is.
	isWanted bool
	open     int32
}

// grow returns the roots of trees that have been grown and pruned.
func (g *grower) grow(ctx context.Context, runs *rdd.Data[binned], trees int, seed int64) ([]*shoot, error) {
	roots := make([]*shoot, trees)
	for i := range roots {
		roots[i] = &shoot{tree: i, place: 1, stats: make([]float64, g.rules.Measure.width())}
	}
	for waiting := slices.Clone(roots); len(waiting) > 0; {
		r := g.plan(roots, waiting, seed)
		histograms := rdd.Exchange(rdd.MapPartitions(runs, ship.Bind(r, round.counter)), min(g.set.Parts, len(r.Choices)))
		verdicts, err := rdd.Collect(ctx, rdd.MapPartitions(histograms, ship.Bind(r, round.judge)))
		if err != nil {
			return nil, err
		}
		slices.SortFunc(verdicts, func(a, b verdict) int { return a.Open - b.Open })
		for _, v := range verdicts {
			waiting = append(waiting, g.split(waiting[v.Open], v)...)
		}
		waiting = waiting[len(r.Choices):]
	}
	for _, root := range roots {
		g.prune(root)
	}
	return roots, nil
}

// plan opens as many of the first waiting nodes as there is memory for.
func (g *grower) plan(roots, waiting []*shoot, seed int64) round {
	r, bytes := round{Rules: g.shared}, int64(0)
	for i, s := range waiting {
		columns := g.choices(s, seed)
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

// choices draws a node's features by its place alone, so the order in which nodes are opened changes nothing.
func (g *grower) choices(s *shoot, seed int64) (columns []int32) {
	if g.MaxDepth == 0 {
		return nil
	}
	random := rand.New(rand.NewPCG(uint64(seed), uint64(s.tree)<<32|uint64(s.place)))
	// Each column is taken with the chance that its feature is among those that are still to be drawn.
	for c, wanted := 0, g.FeaturesPerNode; c < len(g.rules.Columns) && wanted > 0; c++ {
		if random.IntN(g.set.Features-c) < wanted {
			columns, wanted = append(columns, int32(c)), wanted-1
		}
	}
	return columns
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

// split carries a verdict out, and returns the children that may be split in turn.
func (g *grower) split(s *shoot, v verdict) (open []*shoot) {
	if s.stats = v.Total; v.Gain <= 0 {
		return nil
	}
	s.test, s.gain = v.Test, v.Gain
	child := func(side uint32, stats []float64) *shoot {
		c := &shoot{tree: s.tree, place: 2*s.place + side, depth: s.depth + 1, stats: stats, parent: s}
		if c.depth < g.MaxDepth && math.Abs(g.rules.Measure.impurity(stats)) >= 0x1p-52 {
			open = append(open, c)
		}
		return c
	}
	s.left, s.right = child(0, v.Left), child(1, v.Right)
	return open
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
