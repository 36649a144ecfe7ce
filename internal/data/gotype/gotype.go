// Package gotype converts between vectors and Go's own values.
package gotype

import (
	"cmp"
	"fmt"
	"math/big"
	"reflect"
	"slices"
	"time"

	"github.com/virga/virga/internal/data/sqlerr"
	"github.com/virga/virga/internal/data/types"
)

var noSQLType = sqlerr.Condition{Name: "ENCODER_NOT_FOUND", SQLState: "42704"}

var (
	timeType, durationType = reflect.TypeFor[time.Time](), reflect.TypeFor[time.Duration]()
	ratType, bytesType     = reflect.TypeFor[big.Rat](), reflect.TypeFor[[]byte]()
)

var byKind = map[reflect.Kind]types.Type{
	reflect.Bool: types.Boolean, reflect.String: types.String, reflect.Float32: types.Float, reflect.Float64: types.Double,
	reflect.Int8: types.Byte, reflect.Int16: types.Short, reflect.Int32: types.Int, reflect.Int64: types.Long, reflect.Int: types.Long,
}

// Of returns the SQL type of a Go type's values.
func Of(t reflect.Type) (types.Type, error) { return typeOf(t, t.String(), nil) }

// Columns returns the columns of a table of some type: a struct's fields, or else the one column, value.
func Columns(t reflect.Type) ([]types.Field, error) {
	sql, err := Of(t)
	if IsRecord(t) {
		return sql.Fields, err
	}
	return []types.Field{{Name: "value", Type: sql, Nullable: CanBeNull(t)}}, err
}

// IsRecord reports whether a type's values are whole rows.
func IsRecord(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t != timeType && t != ratType && t != vectorType && t != matrixType
}

// CanBeNull reports whether a type has a nil, which stands for NULL.
func CanBeNull(t reflect.Type) bool {
	return slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Map, reflect.Interface}, t.Kind())
}

func isBytes(t reflect.Type) bool { return t.Kind() == reflect.Slice && t.ConvertibleTo(bytesType) }

func typeOf(t reflect.Type, path string, within []reflect.Type) (types.Type, error) {
	if slices.Contains(within, t) {
		return types.Null, noSQLType.New("%s contains its own type, %v, which no SQL type can.", path, t)
	}
	within = append(within, t)
	switch {
	case t == timeType:
		return types.Timestamp, nil
	case t == durationType:
		return types.Interval(types.Day, types.Second), nil
	case t == ratType:
		return types.Decimal(types.MaxPrecision, 18), nil
	case t == vectorType:
		return types.Vector, nil
	case t == matrixType:
		return types.Matrix, nil
	case isBytes(t):
		return types.Binary, nil
	}
	switch t.Kind() {
	case reflect.Pointer:
		return typeOf(t.Elem(), path, within)
	case reflect.Slice:
		element, err := typeOf(t.Elem(), path+"[]", within)
		return types.Array(element, CanBeNull(t.Elem())), err
	case reflect.Map:
		key, keyErr := typeOf(t.Key(), path+"'s key", within)
		value, err := typeOf(t.Elem(), path+"[]", within)
		if CanBeNull(t.Key()) {
			err = noSQLType.New("The keys of %s are pointers, which may be nil.", path)
		}
		return types.Map(key, value, CanBeNull(t.Elem())), cmp.Or(keyErr, err)
	case reflect.Struct:
		return structOf(t, path, within)
	}
	if sql, ok := byKind[t.Kind()]; ok {
		return sql, nil
	}
	return types.Null, noSQLType.New("%s has the type %v, for which SQL has none.", path, t)
}

func structOf(t reflect.Type, path string, within []reflect.Type) (types.Type, error) {
	var fields []types.Field
	for _, m := range membersOf(t) {
		sql, err := typeOf(m.Type, path+"."+m.Name, within)
		if err != nil {
			return sql, err
		}
		fields = append(fields, types.Field{Name: m.column, Type: sql, Nullable: CanBeNull(m.Type)})
	}
	if fields == nil && t.NumField() > 0 {
		return types.Null, noSQLType.New("%s has the type %v, none of whose fields is exported.", path, t)
	}
	return types.Struct(fields...), nil
}

// member is a struct's field that is a column.
type member struct {
	reflect.StructField
	column string
}

// membersOf returns the exported fields, with those of embedded structs that have no tag.
func membersOf(t reflect.Type) (members []member) {
	for f := range t.Fields() {
		switch tag := f.Tag.Get("virga"); {
		case f.Anonymous && tag == "" && IsRecord(f.Type):
			for _, inner := range membersOf(f.Type) {
				inner.Index = slices.Concat(f.Index, inner.Index)
				members = append(members, inner)
			}
		case f.IsExported() && tag != "-":
			members = append(members, member{f, cmp.Or(tag, f.Name)})
		}
	}
	return members
}

func pathOf(path, name string) string {
	if path == "" {
		return name
	}
	return fmt.Sprint(path, ".", name)
}
