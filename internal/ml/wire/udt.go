package wire

import (
	"cmp"

	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/ml/linalg"
	"github.com/virga/virga/internal/sql/translate"
	pb "github.com/virga/virga/sparkpb"
)

func null() *literal { return translate.LiteralMessage(types.Null, nil) }

func number(n int) *literal { return translate.LiteralMessage(types.Int, int32(n)) }

func ints(values []int32) *literal {
	array := &pb.Expression_Literal_SpecializedArray{ValueType: &pb.Expression_Literal_SpecializedArray_Ints{Ints: &pb.Ints{Values: values}}}
	return &literal{LiteralType: &pb.Expression_Literal_SpecializedArray_{SpecializedArray: array}}
}

func doubles(values []float64) *literal {
	array := &pb.Expression_Literal_SpecializedArray{ValueType: &pb.Expression_Literal_SpecializedArray_Doubles{Doubles: &pb.Doubles{Values: values}}}
	return &literal{LiteralType: &pb.Expression_Literal_SpecializedArray_{SpecializedArray: array}}
}

func udtLiteral(t types.Type, form int8, fields ...*literal) *literal {
	elements := append([]*literal{translate.LiteralMessage(types.Byte, form)}, fields...)
	return &literal{LiteralType: &pb.Expression_Literal_Struct_{Struct: &pb.Expression_Literal_Struct{StructType: translate.TypeMessage(t), Elements: elements}}} //nolint:staticcheck // PySpark reads only this field.
}

const sparseForm, denseForm = 0, 1

func vectorLiteral(v linalg.Vector) *literal {
	if v.IsSparse() {
		return udtLiteral(types.Vector, sparseForm, number(v.Size), ints(v.Indices), doubles(v.Values))
	}
	return udtLiteral(types.Vector, denseForm, null(), null(), doubles(v.Values))
}

func matrixLiteral(m linalg.Matrix) *literal {
	byRows := translate.LiteralMessage(types.Boolean, m.ByRows)
	if m.IsSparse() {
		return udtLiteral(types.Matrix, sparseForm, number(m.Rows), number(m.Columns), ints(m.Starts), ints(m.Indices), doubles(m.Values), byRows)
	}
	return udtLiteral(types.Matrix, denseForm, number(m.Rows), number(m.Columns), null(), null(), doubles(m.Values), byRows)
}

func udtValue(l *literal) (any, error) {
	fields := l.GetStruct().Elements
	number := func(i int) int { return int(fields[i].GetInteger()) }
	ints := func(i int) []int32 { return fields[i].GetSpecializedArray().GetInts().GetValues() }
	doubles := func(i int) []float64 { return fields[i].GetSpecializedArray().GetDoubles().GetValues() }
	switch udt := types.UDTOf(cmp.Or(l.GetStruct().GetStructType(), l.DataType).GetUdt().GetJvmClass()); { //nolint:staticcheck // PySpark sends only this field.
	case udt.IsVector() && len(fields) == len(types.Vector.Fields):
		if fields[0].GetByte() != sparseForm {
			return linalg.Dense(doubles(3)), nil
		}
		v := linalg.Sparse(number(1), ints(2), doubles(3))
		return v, linalg.CheckVector(v)
	case udt.IsMatrix() && len(fields) == len(types.Matrix.Fields):
		m := linalg.Matrix{Rows: number(1), Columns: number(2), Starts: ints(3), Indices: ints(4), Values: doubles(5), ByRows: fields[6].GetBoolean()}
		return m, linalg.CheckMatrix(m)
	}
	return nil, translate.InvalidPlan.New("A struct that is a param or an argument must be a vector or a matrix.")
}
