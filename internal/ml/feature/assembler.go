package feature

import (
	"cmp"
	"math"
	"strconv"

	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/ml"
	"github.com/virga/virga/internal/ml/linalg"
	"github.com/virga/virga/internal/sql/ast"
)

// maxNamedPlaces is the longest vector whose places get names made up for them. Those of hashed terms would fill megabytes of each schema.
const maxNamedPlaces = 10_000

var assembledCols = ml.Param[[]string]{Name: inputCols.Name, Required: true}

func vectorAssembler() *ml.Class {
	return transformer("VectorAssembler", assemble, assembledCols, ml.OutputCol, handleInvalid)
}

func isAssembled(t types.Type) bool {
	return t.IsNumeric() || t.Kind == types.KindBoolean || t.UDT == types.VectorUDT
}

func assemble(p ml.Params, rows *ml.Frame) error {
	kernel := &assembling{Keeps: handleInvalid.In(p) == keep}
	var args []ast.Expr
	var attributes []ml.Attribute
	for _, name := range assembledCols.In(p) {
		input, err := rows.Typed(name, "numbers, booleans or vectors", isAssembled)
		if err != nil {
			return err
		}
		if handleInvalid.In(p) == skip {
			rows.Keep(isPresent(input))
		}
		own := ml.Group{Size: 1, Attributes: []ml.Attribute{ml.AttributeOf(input.Field)}}
		if own.Attributes[0].Name = name; input.Type.UDT == types.NoUDT {
			input.Expr = &ast.Cast{Arg: input.Expr, To: types.Double}
		} else if own, err = placesOf(rows, input, kernel.Keeps); err != nil {
			return err
		}
		kernel.Parts, args = append(kernel.Parts, rows.Features(input, own.Size)), append(args, input.Expr)
		if kernel.Size += own.Size; kernel.Size > ml.MaxDescribed {
			attributes = nil
		} else {
			attributes = append(attributes, own.Attributes...)
		}
	}
	if kernel.Size > math.MaxInt32 {
		return ml.InvalidColumn.New("%s would make vectors of the size %d, and the limit is %d.", rows.Owner, kernel.Size, math.MaxInt32)
	}
	return rows.Add(ml.OutputCol.In(p), ml.Apply(kernel, types.Vector, args...), ml.Group{Size: kernel.Size, Attributes: attributes}.Metadata())
}

// placesOf returns the group of a column of vectors, with attributes named after it. If its metadata has no size, the first vector tells.
func placesOf(rows *ml.Frame, input ml.Column, keepsNull bool) (ml.Group, error) {
	group := ml.GroupOf(input.Field)
	if group.Size == ml.AnySize {
		if keepsNull {
			return group, ml.InvalidColumn.New("To keep invalid rows, %s must know the size of the vectors in the column `%s`. Put a VectorSizeHint before it.", rows.Owner, input.Name)
		}
		size, err := rows.Peek(ml.Apply(sizing{}, types.Int, input.Expr))
		if err != nil {
			return group, err
		}
		known, _ := size.(int32) // Without a vector, any size will do.
		group.Size = int(known)
	}
	if group.Attributes == nil && group.Size <= ml.MaxDescribed {
		group.Attributes = make([]ml.Attribute, group.Size)
	}
	for i, a := range group.Attributes {
		if a.Name != "" || group.Size <= maxNamedPlaces {
			group.Attributes[i].Name = input.Name + "_" + cmp.Or(a.Name, strconv.Itoa(i))
		}
	}
	return group, nil
}

type assembling struct {
	Parts []ml.Features // one for each argument
	Size  int
	Keeps bool

	indices []int32
	values  []float64
}

func (k *assembling) Compute(args []*vector.Vector, out *vector.Vector) error {
	for row := range out.Len() {
		k.indices, k.values = k.indices[:0], k.values[:0]
		start := 0
		for i, arg := range args {
			if err := k.addPart(start, &k.Parts[i], arg, row); err != nil {
				return err
			}
			start += k.Parts[i].Size
		}
		if all := linalg.Sparse(k.Size, k.indices, k.values); linalg.IsSmallerSparse(k.Size, len(k.values)) {
			linalg.SetVector(out, row, all)
		} else {
			linalg.Scatter(linalg.NewDense(out, row, k.Size), all)
		}
	}
	return nil
}

func (k *assembling) addPart(start int, part *ml.Features, arg *vector.Vector, row int) error {
	switch {
	case arg.IsNull(row) && !k.Keeps:
		return ml.Found(part.Owner, "NULL", part.Column, skipOrKeep)
	case arg.IsNull(row):
		for i := range part.Size {
			k.add(start+i, math.NaN())
		}
	case arg.Type.Kind == types.KindDouble:
		value := vector.Values[float64](arg)[row]
		if math.IsNaN(value) && !k.Keeps {
			return ml.Found(part.Owner, "NaN", part.Column, skipOrKeep)
		}
		k.add(start, value)
	default:
		v, err := part.At(arg, row)
		if err != nil {
			return err
		}
		for i, value := range v.Stored() {
			k.add(start+i, value)
		}
	}
	return nil
}

func (k *assembling) add(index int, value float64) {
	if value != 0 {
		k.indices, k.values = append(k.indices, int32(index)), append(k.values, value)
	}
}
