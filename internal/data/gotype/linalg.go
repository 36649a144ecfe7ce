package gotype

import (
	"reflect"

	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/ml/linalg"
)

var vectorType, matrixType = reflect.TypeFor[linalg.Vector](), reflect.TypeFor[linalg.Matrix]()

func readVector(v *vector.Vector, row int, into reflect.Value) error {
	value, err := linalg.VectorAt(v, row)
	*into.Addr().Interface().(*linalg.Vector) = value.Clone()
	return err
}

func writeVector(v *vector.Vector, row int, value reflect.Value) error {
	given, _ := reflect.TypeAssert[linalg.Vector](value)
	linalg.SetVector(v, row, given)
	return linalg.CheckVector(given)
}

func readMatrix(v *vector.Vector, row int, into reflect.Value) error {
	value, err := linalg.MatrixAt(v, row)
	*into.Addr().Interface().(*linalg.Matrix) = value
	return err
}

func writeMatrix(v *vector.Vector, row int, value reflect.Value) error {
	given, _ := reflect.TypeAssert[linalg.Matrix](value)
	linalg.SetMatrix(v, row, given)
	return linalg.CheckMatrix(given)
}
