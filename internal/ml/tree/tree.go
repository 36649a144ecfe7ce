// Package tree grows decision trees, random forests and gradient-boosted trees.
//
// Features are cut into bins once. Then one job finds the best split of each open node of all trees, from histograms.
// A job routes the rows from the roots afresh, so nothing about them is kept between jobs.
package tree

import (
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/virga/virga/internal/ml"
	"github.com/virga/virga/internal/ml/linalg"
)

// Tree is nodes in preorder, so a left child follows its parent.
type Tree []Node

// Node is a split or a leaf.
type Node struct {
	Split
	// Right is the place of the right child, or 0 in a leaf. Leaf numbers the leaves from the left.
	Right, Leaf                int
	Prediction, Impurity, Gain float64
	// Stats has the weight of each class. For regression it has the weight, and the weighted sums of the labels and their squares.
	Stats []float64
	Rows  int64
}

// Split sends left the values up to a threshold, or some of the categories of a feature that has those.
type Split struct {
	Feature        int
	Threshold      float64
	Categories     int
	LeftCategories []float64 // in order
}

func (s *Split) goesLeft(value float64) bool {
	if s.Categories == 0 {
		return value <= s.Threshold
	}
	if value != float64(int(value)) || value < 0 || int(value) >= s.Categories {
		return len(s.LeftCategories) > s.Categories/2 // As in Spark, what is no category goes with the greater number of them.
	}
	_, isLeft := slices.BinarySearch(s.LeftCategories, value)
	return isLeft
}

// LeafOf returns the leaf that a row ends in.
func (t Tree) LeafOf(row linalg.Vector) *Node {
	for at := 0; ; {
		switch n := &t[at]; {
		case n.Right == 0:
			return n
		case n.goesLeft(row.At(n.Feature)):
			at++
		default:
			at = n.Right
		}
	}
}

// Leaves returns how many there are.
func (t Tree) Leaves() int { return (len(t) + 1) / 2 }

// NumberLeaves sets each leaf's Leaf.
func (t Tree) NumberLeaves() {
	for at, next := 0, 0; at < len(t); at++ {
		if t[at].Right == 0 {
			t[at].Leaf, next = next, next+1
		}
	}
}

// Depth returns the most splits on the way to a leaf.
func (t Tree) Depth() int {
	depths := make([]int, len(t))
	for at, n := range t {
		if n.Right != 0 {
			depths[at+1], depths[n.Right] = depths[at]+1, depths[at]+1
		}
	}
	return slices.Max(depths)
}

// Describe writes the tree as Spark's toDebugString does.
func (t Tree) Describe(to *strings.Builder, indent int) {
	t.describe(to, 0, strings.Repeat(" ", indent))
}

func (t Tree) describe(to *strings.Builder, at int, margin string) {
	n := t[at]
	if n.Right == 0 {
		fmt.Fprintf(to, "%sPredict: %s\n", margin, ml.Double(n.Prediction))
		return
	}
	left, right, operand := "<=", ">", ml.Double(n.Threshold)
	if n.Categories > 0 {
		var names []string
		for _, category := range n.LeftCategories {
			names = append(names, ml.Double(category))
		}
		left, right, operand = "in", "not in", "{"+strings.Join(names, ",")+"}"
	}
	fmt.Fprintf(to, "%sIf (feature %d %s %s)\n", margin, n.Feature, left, operand)
	t.describe(to, at+1, margin+" ")
	fmt.Fprintf(to, "%sElse (feature %d %s %s)\n", margin, n.Feature, right, operand)
	t.describe(to, n.Right, margin+" ")
}

// Importances returns each feature's share of the gains of some trees, which may each be given the same say.
func Importances(trees []Tree, features int, isClassifier, areEqual bool) linalg.Vector {
	shares := make([]float64, features)
	for _, t := range trees {
		gainOf := func(n Node) float64 {
			if n.Right == 0 {
				return 0
			} else if isClassifier {
				return n.Gain * floats.Sum(n.Stats)
			}
			return n.Gain * n.Stats[0]
		}
		total := 1.0
		if areEqual {
			total = 0
			for _, n := range t {
				total += gainOf(n)
			}
		}
		for _, n := range t {
			if gain := gainOf(n); gain != 0 {
				shares[n.Feature] += gain / total
			}
		}
	}
	v, total := linalg.Sparse(features, nil, nil), floats.Sum(shares)
	for feature, share := range shares {
		if share != 0 {
			v.Indices, v.Values = append(v.Indices, int32(feature)), append(v.Values, share/total)
		}
	}
	return v
}
