package feature

import (
	"math"

	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/function/hashing"
	"github.com/virga/virga/internal/ml"
	"github.com/virga/virga/internal/sql/ast"
)

var numFeatures = ml.Param[int]{Name: "numFeatures", Default: 1 << 18, Check: ml.Between(1, math.MaxInt32)}

func hashingTF() *ml.Class {
	return transformer("HashingTF", addHashedCounts, ml.InputCol, ml.OutputCol, numFeatures, isBinary)
}

func areTerms(t types.Type) bool {
	if t.Kind != types.KindArray {
		return false
	}
	term := t.Element()
	return term.Kind == types.KindString || term.Kind == types.KindBoolean || term.IsIntegral() || term.IsFloating()
}

func addHashedCounts(p ml.Params, rows *ml.Frame) error {
	input, err := rows.Typed(ml.InputCol.In(p), "arrays of strings, booleans, integers, floats or doubles", areTerms)
	if err != nil {
		return err
	}
	terms := rows.NotNull(input)
	if input.Type.Element().Kind < types.KindInt { // Spark hashes what is narrower as an int.
		terms = &ast.Cast{Arg: terms, To: types.Array(types.Int, true)}
	}
	kernel := &hashingTerms{Size: numFeatures.In(p), IsBinary: isBinary.In(p)}
	return rows.Add(ml.OutputCol.In(p), ml.Apply(kernel, types.Vector, terms), ml.Group{Size: kernel.Size}.Metadata())
}

type hashingTerms struct {
	Size     int
	IsBinary bool
	counts   termCounts
}

func (k *hashingTerms) Compute(args []*vector.Vector, out *vector.Vector) error {
	for row := range out.Len() {
		for i := range elementsOf(args[0], row) {
			hash := int(int32(hashOf(args[0].Children[0], i)))
			k.counts.indices = append(k.counts.indices, int32((hash%k.Size+k.Size)%k.Size))
		}
		k.counts.set(out, row, k.Size, 0, k.IsBinary)
	}
	return nil
}

func hashOf(terms *vector.Vector, i int) uint32 {
	const seed = 42
	switch {
	case terms.IsNull(i):
		return seed
	case terms.Type.Kind == types.KindString:
		return hashing.PlainMurmur3(vector.Values[vector.View](terms)[i].Bytes(), seed)
	}
	width := terms.Type.Layout().Width()
	return hashing.PlainMurmur3(terms.Bytes()[i*width:][:width], seed)
}
