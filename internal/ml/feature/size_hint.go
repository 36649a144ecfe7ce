package feature

import (
	"fmt"
	"math"

	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/ml"
	"github.com/virga/virga/internal/ml/linalg"
	"github.com/virga/virga/internal/sql/ast"
)

const trust = "optimistic"

var (
	hintedSize     = ml.Param[int]{Name: "size", Required: true, Check: ml.Between(0, math.MaxInt32)}
	handleOddSizes = ml.Param[string]{Name: handleInvalid.Name, Default: fail, Check: ml.OneOf(fail, skip, trust)}
)

func vectorSizeHint() *ml.Class {
	return transformer("VectorSizeHint", hintSize, ml.InputCol, hintedSize, handleOddSizes)
}

func hintSize(p ml.Params, rows *ml.Frame) error {
	input, err := rows.Vectors(ml.InputCol.In(p))
	if err != nil {
		return err
	}
	group, size := ml.GroupOf(input.Field), hintedSize.In(p)
	if group.Size != ml.AnySize && group.Size != size {
		return ml.InvalidColumn.New("%s has the size %d, but the metadata of the column `%s` says %d.", rows.Owner, size, input.Name, group.Size)
	}
	fits := ast.Apply("=", ml.Apply(sizing{}, types.Int, input.Expr), ast.Number(int32(size)))
	switch handleOddSizes.In(p) {
	case skip:
		rows.Keep(fits)
	case fail:
		input.Expr = rows.Refusing(input, input.Type, fits, fmt.Sprintf(`It needs vectors of the size %d. Set handleInvalid to "skip" to drop the others.`, size))
	}
	group.Size = size
	rows.Put(input.Name, input.Expr, group.Metadata())
	return nil
}

// sizing is the kernel of the sizes of vectors.
type sizing struct{}

func (sizing) Compute(args []*vector.Vector, out *vector.Vector) error {
	for row := range out.Len() {
		if args[0].IsNull(row) {
			out.SetNull(row)
			continue
		}
		v, err := linalg.VectorAt(args[0], row)
		if err != nil {
			return err
		}
		vector.Values[int32](out)[row] = int32(v.Size)
	}
	return nil
}
