package tree

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// measure says what the stats of some rows are: a Node's Stats and then, if the rows have weights, their number.
type measure struct {
	Classes               int // 0 for regression
	IsEntropy, IsWeighted bool
}

const regressionStats = 3

// own returns how many of the stats are a Node's.
func (m measure) own() int {
	if m.Classes == 0 {
		return regressionStats
	}
	return m.Classes
}

func (m measure) width() int {
	if m.IsWeighted {
		return m.own() + 1
	}
	return m.own()
}

func (m measure) weight(stats []float64) (weight float64) {
	for _, part := range stats[:max(m.Classes, 1)] {
		weight += part
	}
	return weight
}

func (m measure) rows(stats []float64) float64 {
	if m.IsWeighted {
		return stats[m.own()]
	}
	return m.weight(stats)
}

func (m measure) prediction(stats []float64) float64 {
	switch {
	case m.weight(stats) == 0:
		return 0
	case m.Classes == 0:
		return stats[1] / stats[0]
	}
	return float64(floats.MaxIdx(stats[:m.Classes]))
}

func (m measure) impurity(stats []float64) (impurity float64) {
	weight := m.weight(stats)
	switch {
	case weight == 0:
		return 0
	case m.Classes == 0:
		return Variance(stats)
	case !m.IsEntropy:
		impurity = 1
	}
	for _, ofClass := range stats[:m.Classes] {
		if share := ofClass / weight; !m.IsEntropy {
			impurity -= share * share
		} else if share > 0 {
			impurity -= share * (math.Log(share) / math.Ln2)
		}
	}
	return impurity
}

// Variance returns that of the labels in a node of a regression tree.
func Variance(stats []float64) float64 {
	if stats[0] == 0 {
		return 0
	}
	return (stats[2] - stats[1]*stats[1]/stats[0]) / stats[0]
}
