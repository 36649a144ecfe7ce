// Package wire has what the server and Go's client share: names, and the values of params and attributes as Connect's literals and as JSON.
package wire

import (
	"math"
	"reflect"

	"github.com/virga/virga/internal/data/sqlerr"
	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/ml/linalg"
	"github.com/virga/virga/internal/sql/translate"
	pb "github.com/virga/virga/sparkpb"
)

type literal = pb.Expression_Literal

var scalars = map[reflect.Kind]types.Type{
	reflect.Bool: types.Boolean, reflect.String: types.String, reflect.Int32: types.Int, reflect.Int: types.Int,
	reflect.Int64: types.Long, reflect.Float32: types.Float, reflect.Float64: types.Double,
}

// Literal returns a bool, a string, a number, a vector, a matrix, or a slice of the first three or of such slices, as a message. An int has 32 bits if it fits them.
func Literal(value any) (*pb.Expression_Literal, error) {
	switch v := value.(type) {
	case linalg.Vector:
		return vectorLiteral(v), linalg.CheckVector(v)
	case linalg.Matrix:
		return matrixLiteral(v), linalg.CheckMatrix(v)
	case int:
		if v < math.MinInt32 || v > math.MaxInt32 {
			return Literal(int64(v))
		}
		return Literal(int32(v))
	case bool, string, int32, int64, float32, float64:
		return translate.LiteralMessage(scalars[reflect.TypeOf(v).Kind()], v), nil
	}
	list := reflect.ValueOf(value)
	if list.Kind() != reflect.Slice || typeOf(list.Type()).Kind == types.KindNull {
		return nil, sqlerr.Unsupported.New("A param or an attribute cannot be a %T.", value)
	}
	t := translate.TypeMessage(typeOf(list.Type()))
	array := &pb.Expression_Literal_Array{ElementType: t.GetArray().ElementType} //nolint:staticcheck // Spark before 4.1 reads only this field.
	for i := range list.Len() {
		element, err := Literal(list.Index(i).Interface())
		if err != nil {
			return nil, err
		}
		array.Elements = append(array.Elements, element)
	}
	return &literal{LiteralType: &pb.Expression_Literal_Array_{Array: array}, DataType: t}, nil
}

// typeOf gives types.Null for what has no literal.
func typeOf(t reflect.Type) types.Type {
	if t.Kind() != reflect.Slice {
		return scalars[t.Kind()]
	}
	if element := typeOf(t.Elem()); element.Kind != types.KindNull {
		return types.Array(element, false)
	}
	return types.Null
}

// Value returns nil, a bool, a string, an int64, a float64, a vector, a matrix, or a []any of those. See Convert.
func Value(l *pb.Expression_Literal) (any, error) {
	switch v := l.GetLiteralType().(type) {
	case *pb.Expression_Literal_Null:
		return nil, nil
	case *pb.Expression_Literal_Boolean:
		return v.Boolean, nil
	case *pb.Expression_Literal_String_:
		return v.String_, nil
	case *pb.Expression_Literal_Byte, *pb.Expression_Literal_Short, *pb.Expression_Literal_Integer, *pb.Expression_Literal_Long:
		return int64(l.GetByte()+l.GetShort()+l.GetInteger()) + l.GetLong(), nil // All but one are 0.
	case *pb.Expression_Literal_Float:
		return float64(v.Float), nil
	case *pb.Expression_Literal_Double:
		return v.Double, nil
	case *pb.Expression_Literal_Struct_:
		return udtValue(l)
	case *pb.Expression_Literal_Array_:
		list := make([]any, len(v.Array.Elements))
		for i, element := range v.Array.Elements {
			var err error
			if list[i], err = Value(element); err != nil {
				return nil, err
			}
		}
		return list, nil
	}
	return nil, translate.Unsupported(l)
}

// Params returns the values of a message, by name.
func Params(message *pb.MlParams) (_ map[string]any, err error) {
	values := map[string]any{}
	for name, l := range message.GetParams() {
		if values[name], err = Value(l); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// ParamsMessage is the inverse of Params.
func ParamsMessage(values map[string]any) (_ *pb.MlParams, err error) {
	message := &pb.MlParams{Params: map[string]*literal{}}
	for name, value := range values {
		if message.Params[name], err = Literal(value); err != nil {
			return nil, err
		}
	}
	return message, nil
}

// Convert sets what a pointer points to, and reports whether that holds the value exactly.
func Convert(value, pointer any) bool {
	return convert(reflect.ValueOf(value), reflect.ValueOf(pointer).Elem())
}

func convert(from, to reflect.Value) bool {
	if from.Kind() == reflect.Interface {
		from = from.Elem()
	}
	switch {
	case !from.IsValid():
		return false
	case from.Type().AssignableTo(to.Type()):
		to.Set(from)
	case from.CanInt() && to.CanInt() && !to.OverflowInt(from.Int()), from.CanInt() && to.CanFloat(), from.CanFloat() && to.CanFloat():
		to.Set(from.Convert(to.Type()))
	case from.CanFloat() && to.CanInt() && from.Float() == float64(int32(from.Float())):
		to.SetInt(int64(from.Float()))
	case from.Kind() == reflect.Slice && to.Kind() == reflect.Slice:
		to.Set(reflect.MakeSlice(to.Type(), from.Len(), from.Len()))
		for i := range from.Len() {
			if !convert(from.Index(i), to.Index(i)) {
				return false
			}
		}
	default:
		return false
	}
	return true
}
