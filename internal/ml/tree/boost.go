package tree

import (
	"context"
	"iter"
	"math"
	"slices"

	"github.com/virga/virga/internal/ml/dataset"
	"github.com/virga/virga/internal/rdd"
	"github.com/virga/virga/internal/ship"
)

// Boosting is the params that only boosted trees have.
type Boosting struct {
	Loss     Loss
	StepSize float64
	// Validation may be nil. Otherwise boosting stops once a tree lowers its loss by less than a share of Tol.
	Validation *dataset.Set
	Tol        float64
}

// Boost grows regression trees one after another, each on what those before it have missed. It returns their weights too.
func Boost(ctx context.Context, set *dataset.Set, o Options, b Boosting) (trees []Tree, weights []float64, _ error) {
	g, err := newGrower(ctx, set, o)
	if err != nil {
		return nil, nil, err
	}
	training := newProgress(g.bin(set, bagging{}))
	defer training.close()
	var validation *progress
	if b.Validation != nil {
		validation = newProgress(g.bin(b.Validation, bagging{}))
		defer validation.close()
	}
	for weight, least := 1.0, math.Inf(1); len(trees) < o.Trees; weight = b.StepSize {
		seed := o.Seed + int64(len(trees))
		aim := aiming{b.Loss, len(trees) == 0, bagging{Trees: 1, Rate: o.Rate, Seed: seed}}
		roots, err := g.grow(ctx, rdd.MapPartitionsWithIndex(training.scored(), ship.Bind(aim, aiming.aimer)), 1, seed)
		if err != nil {
			return nil, nil, err
		}
		var way route
		g.trace(&way, roots[0], true)
		shared, err := rdd.NewBroadcast(set.App, way)
		if err == nil {
			err = training.add(ctx, step{shared, weight})
		}
		if err != nil {
			return nil, nil, err
		}
		if validation != nil {
			loss, err := validation.lossWith(ctx, step{shared, weight}, b.Loss)
			if loss /= b.Validation.Weight; err != nil || least-loss < b.Tol*max(loss, 0.01) {
				return trees, weights, err
			}
			least = loss
		}
		trees, weights = append(trees, g.finish(roots[0])), append(weights, weight)
	}
	return trees, weights, nil
}

// step is a tree with its weight.
type step struct {
	Route  rdd.Broadcast[route]
	Weight float64
}

// scored is a run with the margin of each row.
type scored = rdd.Pair[binned, []float64]

// progress keeps each row's margin: the weighted sum of what the trees so far predict.
type progress struct {
	runs  *rdd.Data[binned]
	steps steps
	// The margins are made from the earlier ones by the first job that reads them.
	margins, earlier *rdd.Data[[]float64]
}

func newProgress(runs *rdd.Data[binned]) *progress {
	p := &progress{runs: runs}
	p.margins, p.earlier = p.fromScratch(), p.fromScratch()
	return p
}

func (p *progress) close() {
	p.runs.Unpersist()
	p.margins.Unpersist()
	p.earlier.Unpersist()
}

func (p *progress) scored() *rdd.Data[scored] { return rdd.Zip(p.runs, p.margins) }

func (p *progress) fromScratch() *rdd.Data[[]float64] {
	return rdd.Map(rdd.Map(p.runs, unscored), ship.Bind(p.steps, steps.adder))
}

func unscored(b binned) scored { return scored{Key: b, Value: make([]float64, b.Rows)} }

// add takes a further tree, once a job has read the margins. Any that are lost from then on come from the trees, so no lineage grows.
func (p *progress) add(ctx context.Context, next step) error {
	if err := rdd.Rebase(ctx, p.margins, p.fromScratch()); err != nil {
		return err
	}
	p.earlier.Unpersist()
	p.steps, p.earlier, p.margins = append(p.steps, next), p.margins, rdd.Map(p.scored(), ship.Bind(steps{next}, steps.adder))
	rdd.Persist(p.margins, dataset.Kept)
	return nil
}

// lossWith adds a tree, and returns the sum of the rows' losses.
func (p *progress) lossWith(ctx context.Context, next step, loss Loss) (float64, error) {
	if err := p.add(ctx, next); err != nil {
		return 0, err
	}
	sums, err := dataset.Total(ctx, rdd.MapPartitionsWithIndex(p.scored(), ship.Bind(loss, Loss.adder)))
	if err != nil {
		return 0, err
	}
	return sums[0], nil
}

func (l Loss) adder() func(int, iter.Seq[scored]) iter.Seq[dataset.Keyed] {
	return func(part int, runs iter.Seq[scored]) iter.Seq[dataset.Keyed] {
		sum := 0.0
		for run := range runs {
			for row, margin := range run.Value {
				loss := l.of(margin, run.Key.Labels[row])
				if run.Key.Weights != nil {
					loss *= run.Key.Weights[row]
				}
				sum += loss
			}
		}
		return dataset.One(dataset.Keyed{Key: part, Value: []float64{sum}})
	}
}

type steps []step

func (all steps) adder() func(scored) []float64 {
	var r router
	return func(run scored) []float64 {
		margins := slices.Clone(run.Value)
		for _, s := range all {
			r.follow(&run.Key, s.Route.Value(), 0, r.drawn(&run.Key, 0), func(leaf *turn, rows []int32) {
				for _, row := range rows {
					margins[row] += s.Weight * leaf.Value
				}
			})
		}
		return margins
	}
}

// aiming gives rows the labels and the draws of the next tree.
type aiming struct {
	Loss    Loss
	IsFirst bool
	Bagging bagging
}

func (a aiming) aimer() func(int, iter.Seq[scored]) iter.Seq[binned] {
	return func(part int, runs iter.Seq[scored]) iter.Seq[binned] {
		return func(yield func(binned) bool) {
			draws := a.Bagging.drawer(part)
			var labels []float64 // The reader is done with each run before it asks for the next.
			for run := range runs {
				b := run.Key
				for row := range dataset.Resize(&labels, b.Rows) {
					if a.IsFirst {
						labels[row] = a.Loss.target(b.Labels[row])
					} else {
						labels[row] = a.Loss.descent(run.Value[row], b.Labels[row])
					}
				}
				if b.Labels, b.Draws = labels, draws(b.Rows); !yield(b) {
					return
				}
			}
		}
	}
}
