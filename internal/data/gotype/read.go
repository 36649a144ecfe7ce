package gotype

import (
	"cmp"
	"math"
	"math/big"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/virga/virga/internal/data/sqlerr"
	"github.com/virga/virga/internal/data/text"
	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/ml/linalg"
)

var (
	doesNotFit     = sqlerr.Condition{Name: "CANNOT_UP_CAST_DATATYPE", SQLState: "42846"}
	missingColumn  = sqlerr.Condition{Name: "UNRESOLVED_COLUMN.WITH_SUGGESTION", SQLState: "42703"}
	twoColumns     = sqlerr.Condition{Name: "AMBIGUOUS_REFERENCE", SQLState: "42704"}
	unexpectedNull = sqlerr.Condition{Name: "NOT_NULL_ASSERT_VIOLATION", SQLState: "42000"}
)

// Reader sets a Go value to a row of a vector in any form. The value shares nothing with the vector.
type Reader func(v *vector.Vector, row int, into reflect.Value) error

// NewReader returns the reader of a column, which errors call by a name, unless the Go type cannot hold all its values.
func NewReader(t reflect.Type, from types.Type, name string) (Reader, error) {
	read, err := readerOfValues(t, from, name)
	canBeNull := CanBeNull(t)
	return func(v *vector.Vector, row int, into reflect.Value) error {
		switch {
		case !v.IsNull(row):
			v, row = v.Locate(row)
			return read(v, row, into)
		case !canBeNull:
			return unexpectedNull.New("`%s` is NULL, which Go's %v cannot hold. Use a pointer, or coalesce.", name, t)
		}
		into.SetZero()
		return nil
	}, err
}

func loading[T any](set func(into reflect.Value, value *T)) Reader {
	return func(v *vector.Vector, row int, into reflect.Value) error {
		set(into, &vector.Values[T](v)[row])
		return nil
	}
}

func loadingNumber[T int8 | int16 | int32 | int64 | float32 | float64](asFloat bool) Reader {
	if asFloat {
		return loading(func(into reflect.Value, value *T) { into.SetFloat(float64(*value)) })
	}
	return loading(func(into reflect.Value, value *T) { into.SetInt(int64(*value)) })
}

var numberReaders = map[types.Kind]func(asFloat bool) Reader{
	types.KindByte: loadingNumber[int8], types.KindShort: loadingNumber[int16], types.KindInt: loadingNumber[int32],
	types.KindLong: loadingNumber[int64], types.KindFloat: loadingNumber[float32], types.KindDouble: loadingNumber[float64],
}

func setTime(into reflect.Value, instant time.Time) {
	*into.Addr().Interface().(*time.Time) = instant.UTC()
}

func readerOfValues(t reflect.Type, from types.Type, name string) (Reader, error) {
	own, kind := byKind[t.Kind()], t.Kind()
	switch {
	case from.Kind == types.KindNull:
		return nil, nil
	case kind == reflect.Interface && t.NumMethod() == 0:
		return naturalReader(from, name)
	case kind == reflect.Pointer:
		return allocating(t.Elem(), from, name, reflect.Value.Set)
	case t == timeType && from.Kind == types.KindDate:
		return loading(func(into reflect.Value, days *int32) { setTime(into, time.Unix(int64(*days)*24*60*60, 0)) }), nil
	case t == timeType && from.IsDatetime():
		return loading(func(into reflect.Value, micros *int64) { setTime(into, time.UnixMicro(*micros)) }), nil
	case t == durationType && from.Kind == types.KindDayTimeInterval:
		return readDuration, nil
	case t == ratType && (from.Kind == types.KindDecimal || from.IsIntegral()):
		return readRat, nil
	case t == vectorType && from.UDT.IsVector():
		return readVector, nil
	case t == matrixType && from.UDT.IsMatrix():
		return readMatrix, nil
	case t != durationType && own.IsNumeric() && numberReaders[from.Kind] != nil && from.Kind <= own.Kind:
		return numberReaders[from.Kind](own.IsFloating()), nil
	case kind == reflect.Bool && from.Kind == types.KindBoolean:
		return loading(func(into reflect.Value, value *bool) { into.SetBool(*value) }), nil
	case kind == reflect.String && from.Kind == types.KindString:
		return loading(func(into reflect.Value, value *vector.View) { into.SetString(string(value.Bytes())) }), nil
	case isBytes(t) && (from.Kind == types.KindBinary || from.Kind == types.KindString):
		return loading(func(into reflect.Value, value *vector.View) { into.SetBytes(append([]byte{}, value.Bytes()...)) }), nil
	case kind == reflect.String && !from.IsNested() && from.Kind != types.KindTimestamp && from.Kind != types.KindBinary:
		return readAsText, nil
	case kind == reflect.Slice && from.Kind == types.KindArray:
		return sliceReader(t, from, name)
	case kind == reflect.Map && from.Kind == types.KindMap:
		return mapReader(t, from, name)
	case from.Kind == types.KindStruct && (IsRecord(t) || kind == reflect.Slice && t.Elem().Kind() == reflect.Interface):
		read, err := newFieldsReader(t, from.Fields, name)
		return func(v *vector.Vector, row int, into reflect.Value) error { return read(v.Children, row, into) }, err
	}
	return nil, doesNotFit.New("`%s` has the type %s, which Go's %v cannot hold. Cast it, or use a wider type.", name, from.SQL(), t)
}

// allocating reads into a new value, and gives set its address.
func allocating(t reflect.Type, from types.Type, name string, set func(into, pointer reflect.Value)) (Reader, error) {
	read, err := readerOfValues(t, from, name)
	return func(v *vector.Vector, row int, into reflect.Value) error {
		pointer := reflect.New(t)
		err := read(v, row, pointer.Elem())
		set(into, pointer)
		return err
	}, err
}

var naturalTypes = map[types.Kind]any{
	types.KindBoolean: false, types.KindByte: int8(0), types.KindShort: int16(0), types.KindInt: int32(0), types.KindLong: int64(0),
	types.KindFloat: float32(0), types.KindDouble: 0.0, types.KindDecimal: (*big.Rat)(nil), types.KindBinary: []byte(nil),
	types.KindDate: time.Time{}, types.KindTimestamp: time.Time{}, types.KindTimestampNTZ: time.Time{}, types.KindDayTimeInterval: time.Duration(0),
	types.KindArray: []any(nil), types.KindStruct: []any(nil), types.KindMap: map[any]any(nil),
}

func naturalReader(from types.Type, name string) (Reader, error) {
	sample, ok := naturalTypes[from.Kind]
	switch {
	case from.UDT.IsVector():
		sample = linalg.Vector{}
	case from.UDT.IsMatrix():
		sample = linalg.Matrix{}
	case !ok:
		sample = ""
	}
	return allocating(reflect.TypeOf(sample), from, name, func(into, pointer reflect.Value) { into.Set(pointer.Elem()) })
}

func readAsText(v *vector.Vector, row int, into reflect.Value) error {
	into.SetString(text.Format(v.Type, v.Get(row), time.UTC))
	return nil
}

func readRat(v *vector.Vector, row int, into reflect.Value) error {
	into.SetZero()
	into.Addr().Interface().(*big.Rat).SetString(text.Format(v.Type, v.Get(row), nil))
	return nil
}

func readDuration(v *vector.Vector, row int, into reflect.Value) error {
	const longest = math.MaxInt64 / int64(time.Microsecond)
	micros := vector.Values[int64](v)[row]
	if micros > longest || micros < -longest {
		return outOfRange.New("An interval is longer than the 292 years of Go's time.Duration.")
	}
	into.SetInt(micros * int64(time.Microsecond))
	return nil
}

func sliceReader(t reflect.Type, from types.Type, name string) (Reader, error) {
	element, err := NewReader(t.Elem(), from.Element(), name+"[]")
	return func(v *vector.Vector, row int, into reflect.Value) (err error) {
		list := vector.Values[vector.Range](v)[row]
		into.Set(reflect.MakeSlice(t, int(list.Len), int(list.Len)))
		for i := 0; i < int(list.Len) && err == nil; i++ {
			err = element(v.Children[0], int(list.Start)+i, into.Index(i))
		}
		return err
	}, err
}

func mapReader(t reflect.Type, from types.Type, name string) (Reader, error) {
	readKey, keyErr := NewReader(t.Key(), from.Fields[0].Type, name+"'s key")
	readValue, err := NewReader(t.Elem(), from.Fields[1].Type, name+"[]")
	return func(v *vector.Vector, row int, into reflect.Value) error {
		list, entries := vector.Values[vector.Range](v)[row], v.Children[0].Children
		key, value := reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
		into.Set(reflect.MakeMapWithSize(t, int(list.Len)))
		for i := int(list.Start); i < int(list.Start+list.Len); i++ {
			if err := cmp.Or(readKey(entries[0], i, key), readValue(entries[1], i, value)); err != nil {
				return err
			}
			if !key.Comparable() {
				return doesNotFit.New("The keys of `%s` have the type %s, which those of a Go map cannot. Use map_entries.", name, from.Fields[0].Type.SQL())
			}
			into.SetMapIndex(key, value)
		}
		return nil
	}, cmp.Or(keyErr, err)
}

// RowReader is a Reader of several columns.
type RowReader func(columns []*vector.Vector, row int, into reflect.Value) error

// NewRowReader returns the reader of a table: a struct takes columns by name, a []any all of them, and another type the only one.
func NewRowReader(t reflect.Type, columns []types.Field) (RowReader, error) {
	if IsRecord(t) || t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Interface {
		return newFieldsReader(t, columns, "")
	}
	if len(columns) != 1 {
		return nil, doesNotFit.New("Go's %v holds one column, but there are %d.", t, len(columns))
	}
	read, err := NewReader(t, columns[0].Type, columns[0].Name)
	return func(columns []*vector.Vector, row int, into reflect.Value) error { return read(columns[0], row, into) }, err
}

func newFieldsReader(t reflect.Type, fields []types.Field, path string) (RowReader, error) {
	if t.Kind() == reflect.Slice {
		return newListReader(t, fields, path)
	}
	members := membersOf(t)
	readers, positions := make([]Reader, len(members)), make([]int, len(members))
	for i, m := range members {
		var err error
		if positions[i], err = find(fields, m, t); err == nil {
			readers[i], err = NewReader(m.Type, fields[positions[i]].Type, pathOf(path, m.column))
		}
		if err != nil {
			return nil, err
		}
	}
	return func(columns []*vector.Vector, row int, into reflect.Value) (err error) {
		for i := 0; i < len(readers) && err == nil; i++ {
			err = readers[i](columns[positions[i]], row, into.FieldByIndex(members[i].Index))
		}
		return err
	}, nil
}

func find(fields []types.Field, m member, of reflect.Type) (int, error) {
	matches := func(f types.Field) bool { return strings.EqualFold(f.Name, m.column) }
	at := slices.IndexFunc(fields, matches)
	if at < 0 {
		var names []string
		for _, f := range fields {
			names = append(names, f.Name)
		}
		return 0, missingColumn.New("There is no column `%s` for the field %v.%s.%s", m.column, of, m.Name, sqlerr.DidYouMean(sqlerr.Nearest(m.column, names)))
	}
	if slices.ContainsFunc(fields[at+1:], matches) {
		return 0, twoColumns.New("There are two columns `%s` for the field %v.%s.", m.column, of, m.Name)
	}
	return at, nil
}

func newListReader(t reflect.Type, fields []types.Field, path string) (_ RowReader, err error) {
	readers := make([]Reader, len(fields))
	for i := 0; i < len(fields) && err == nil; i++ {
		readers[i], err = NewReader(t.Elem(), fields[i].Type, pathOf(path, fields[i].Name))
	}
	return func(columns []*vector.Vector, row int, into reflect.Value) (err error) {
		into.Set(reflect.MakeSlice(t, len(readers), len(readers)))
		for i := 0; i < len(readers) && err == nil; i++ {
			err = readers[i](columns[i], row, into.Index(i))
		}
		return err
	}, err
}
