package tree

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/virga/virga/internal/ml/dataset"
)

// verdict is the stats of an open node and, if Gain is above 0, its best split with those of both sides.
type verdict struct {
	Open               int
	Total, Left, Right []float64
	Gain               float64
	Test               test
}

func (r round) judge() func(iter.Seq[dataset.Keyed]) iter.Seq[verdict] {
	return func(parts iter.Seq[dataset.Keyed]) iter.Seq[verdict] {
		return func(yield func(verdict) bool) {
			rules := r.Rules.Value()
			for node := range dataset.AddByKey(parts) {
				if !yield(rules.choose(node.Key, node.Value, r.Choices[node.Key])) {
					return
				}
			}
		}
	}
}

// chooser keeps the first of the best splits that it is offered.
type chooser struct {
	*rules
	best     verdict
	impurity float64
	// The sides are summed apart from Total, so that rounding leaves nothing of a class on a side that lacks it.
	left, right, both []float64
}

func (r *rules) choose(open int, histograms []float64, columns []int32) verdict {
	width := r.Measure.width()
	total := histograms[:width]
	c := chooser{r, verdict{Open: open, Total: total}, r.Measure.impurity(total), make([]float64, width), make([]float64, width), make([]float64, width)}
	histograms = histograms[width:]
	var bins [][]float64
	for _, at := range columns {
		column := r.Columns[at]
		bins, histograms = slices.AppendSeq(bins[:0], slices.Chunk(histograms[:column.Bins*width], width)), histograms[column.Bins*width:]
		switch {
		case column.Thresholds != nil:
			c.tryThresholds(at, bins)
		case column.TriesSubsets:
			c.trySubsets(at, bins)
		default:
			c.tryRanked(at, bins)
		}
	}
	return c.best
}

// improves reports whether the split into c.left and c.right is the best so far, and notes those if so.
func (c *chooser) improves() bool {
	m := c.Measure
	left, right := m.weight(c.left), m.weight(c.right)
	if min(m.rows(c.left), m.rows(c.right)) < c.MinRows || min(left, right) < c.MinWeight || min(left, right) == 0 {
		return false
	}
	gain := c.impurity - left/(left+right)*m.impurity(c.left) - right/(left+right)*m.impurity(c.right)
	if !(gain > c.best.Gain && gain >= c.MinGain) {
		return false
	}
	c.best.Gain, c.best.Left, c.best.Right = gain, append(c.best.Left[:0], c.left...), append(c.best.Right[:0], c.right...)
	return true
}

// sweep moves bins to the left one by one. It returns how many of them make the best split so far, or 0.
func (c *chooser) sweep(bins [][]float64) (taken int) {
	clear(c.left)
	clear(c.both)
	for _, bin := range bins {
		floats.Add(c.both, bin)
	}
	for i, bin := range bins[:len(bins)-1] {
		if c.Measure.rows(bin) == 0 {
			continue
		}
		floats.Add(c.left, bin)
		if floats.SubTo(c.right, c.both, c.left); c.improves() {
			taken = i + 1
		}
	}
	return taken
}

func (c *chooser) tryThresholds(column int32, bins [][]float64) {
	if taken := c.sweep(bins); taken > 0 {
		c.best.Test = test{Column: column, Last: uint16(taken - 1)}
	}
}

// trySubsets leaves the last category on the right, as a split and its mirror image are the same.
func (c *chooser) trySubsets(column int32, bins [][]float64) {
	isLeft, sides := make([]uint8, len(bins)), [][]float64{c.right, c.left}
	for subset := 1; subset < 1<<(len(bins)-1); subset++ {
		clear(c.left)
		clear(c.right)
		for category, bin := range bins {
			isLeft[category] = uint8(subset >> category & 1)
			floats.Add(sides[isLeft[category]], bin)
		}
		if c.improves() {
			c.best.Test = test{Column: column, IsLeft: slices.Clone(isLeft)}
		}
	}
}

func (c *chooser) tryRanked(column int32, bins [][]float64) {
	order, ranks, ranked := make([]int, len(bins)), make([]float64, len(bins)), make([][]float64, len(bins))
	for category, bin := range bins {
		order[category], ranks[category] = category, c.rank(bin)
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(ranks[a], ranks[b]) })
	for i, category := range order {
		ranked[i] = bins[category]
	}
	if taken := c.sweep(ranked); taken > 0 {
		c.best.Test = test{Column: column, IsLeft: make([]uint8, len(bins))}
		for _, category := range order[:taken] {
			c.best.Test.IsLeft[category] = 1
		}
	}
}

// rank is what Spark orders categories by.
func (c *chooser) rank(stats []float64) float64 {
	switch m := c.Measure; {
	case m.weight(stats) == 0:
		return math.MaxFloat64
	case m.Classes > 2:
		return m.impurity(stats)
	case m.Classes == 2:
		return stats[1]
	default:
		return m.prediction(stats)
	}
}
