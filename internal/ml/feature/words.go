package feature

import (
	"iter"
	"slices"
	"strings"

	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/ml"
	"github.com/virga/virga/internal/ml/linalg"
)

// wordsIn returns a column of arrays of strings, whose Expr fails for NULL.
func wordsIn(rows *ml.Frame, name string) (ml.Column, error) {
	c, err := rows.Typed(name, "arrays of strings", types.Array(types.String, true).Equal)
	c.Expr = rows.NotNull(c)
	return c, err
}

// elementsOf yields the places of a row's elements in the child of a column of arrays.
func elementsOf(list *vector.Vector, row int) iter.Seq[int] {
	return func(yield func(int) bool) {
		r := vector.Values[vector.Range](list)[row]
		for i := int(r.Start); i < int(r.Start+r.Len) && yield(i); i++ {
		}
	}
}

// termCounts makes sparse vectors of the indices of terms.
type termCounts struct {
	indices []int32
	counts  []float64
}

// set stores how often each index has been added, or just 1, unless that is less than least. Then it starts anew.
func (t *termCounts) set(out *vector.Vector, row, size int, least float64, isBinary bool) {
	slices.Sort(t.indices)
	kept := 0
	t.counts = t.counts[:0]
	for start, end := 0, 0; start < len(t.indices); start = end {
		for end < len(t.indices) && t.indices[end] == t.indices[start] {
			end++
		}
		if count := float64(end - start); count >= least {
			if isBinary {
				count = 1
			}
			t.indices[kept], t.counts = t.indices[start], append(t.counts, count)
			kept++
		}
	}
	linalg.SetVector(out, row, linalg.Sparse(size, t.indices[:kept], t.counts))
	t.indices = t.indices[:0]
}

var gramLength = ml.Param[int]{Name: "n", Default: 2, Check: ml.AtLeast(1)}

func nGram() *ml.Class { return transformer("NGram", addGrams, ml.InputCol, ml.OutputCol, gramLength) }

func addGrams(p ml.Params, rows *ml.Frame) error {
	input, err := wordsIn(rows, ml.InputCol.In(p))
	if err != nil {
		return err
	}
	return rows.Add(ml.OutputCol.In(p), ml.Apply(joining{gramLength.In(p)}, types.Array(types.String, false), input.Expr), "")
}

type joining struct{ Length int }

func (k joining) Compute(args []*vector.Vector, out *vector.Vector) error {
	var words, grams []string
	for row := range out.Len() {
		words, grams = words[:0], grams[:0]
		for i := range elementsOf(args[0], row) {
			if words = append(words, vector.Values[vector.View](args[0].Children[0])[i].Text()); args[0].Children[0].IsNull(i) {
				words[len(words)-1] = "null" // As Spark joins it.
			}
			if len(words) >= k.Length {
				grams = append(grams, strings.Join(words[len(words)-k.Length:], " "))
			}
		}
		setStrings(out, row, grams)
	}
	return nil
}
