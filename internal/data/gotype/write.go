package gotype

import (
	"cmp"
	"iter"
	"math/big"
	"reflect"
	"slices"
	"time"

	"github.com/virga/virga/internal/data/decimal"
	"github.com/virga/virga/internal/data/sqlerr"
	"github.com/virga/virga/internal/data/text"
	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
)

var outOfRange = sqlerr.Condition{Name: "NUMERIC_VALUE_OUT_OF_RANGE.WITHOUT_SUGGESTION", SQLState: "22003"}

// Writer stores a Go value in a row of a flat vector of its own SQL type.
type Writer func(v *vector.Vector, row int, value reflect.Value) error

// NewWriter returns the writer of a type that Of accepts.
func NewWriter(t reflect.Type) Writer {
	write := writerOfValues(t)
	if !CanBeNull(t) {
		return write
	}
	return func(v *vector.Vector, row int, value reflect.Value) error {
		if value.IsNil() {
			v.SetNull(row)
			return nil
		}
		return write(v, row, value)
	}
}

func storing[T any](convert func(*vector.Vector, reflect.Value) T) Writer {
	return func(v *vector.Vector, row int, value reflect.Value) error {
		vector.Values[T](v)[row] = convert(v, value)
		return nil
	}
}

func storingInt[T int8 | int16 | int32 | int64]() Writer {
	return storing(func(_ *vector.Vector, value reflect.Value) T { return T(value.Int()) })
}

func writerOfValues(t reflect.Type) Writer {
	switch {
	case t == timeType:
		return storing(func(_ *vector.Vector, value reflect.Value) int64 {
			instant, _ := reflect.TypeAssert[time.Time](value)
			return instant.UnixMicro()
		})
	case t == durationType:
		return storing(func(_ *vector.Vector, value reflect.Value) int64 { return time.Duration(value.Int()).Microseconds() })
	case t == ratType:
		return writeRat
	case t == vectorType:
		return writeVector
	case t == matrixType:
		return writeMatrix
	case isBytes(t):
		return storing(func(v *vector.Vector, value reflect.Value) vector.View { return v.Heap.Add(value.Bytes()) })
	}
	switch t.Kind() {
	case reflect.Bool:
		return storing(func(_ *vector.Vector, value reflect.Value) bool { return value.Bool() })
	case reflect.Int8:
		return storingInt[int8]()
	case reflect.Int16:
		return storingInt[int16]()
	case reflect.Int32:
		return storingInt[int32]()
	case reflect.Int64, reflect.Int:
		return storingInt[int64]()
	case reflect.Float32:
		return storing(func(_ *vector.Vector, value reflect.Value) float32 { return float32(value.Float()) })
	case reflect.Float64:
		return storing(func(_ *vector.Vector, value reflect.Value) float64 { return value.Float() })
	case reflect.String:
		return storing(func(v *vector.Vector, value reflect.Value) vector.View { return v.Heap.AddString(value.String()) })
	case reflect.Pointer:
		write := NewWriter(t.Elem())
		return func(v *vector.Vector, row int, value reflect.Value) error { return write(v, row, value.Elem()) }
	case reflect.Slice:
		return sliceWriter(NewWriter(t.Elem()))
	case reflect.Map:
		return mapWriter(NewWriter(t.Key()), NewWriter(t.Elem()))
	}
	return structWriter(membersOf(t))
}

func writeRat(v *vector.Vector, row int, value reflect.Value) error {
	rat := value.Interface().(big.Rat)
	unscaled, ok := text.ParseDecimal([]byte(rat.FloatString(int(v.Type.Scale))), int(v.Type.Precision), int(v.Type.Scale))
	if !ok {
		return outOfRange.New("%.50s does not fit %s.", rat.FloatString(0), v.Type.SQL())
	}
	v.Set(row, decimal.Box(unscaled, v.Type))
	return nil
}

// grow adds room for a list's elements, and returns where it starts.
func grow(v *vector.Vector, row, length int) int {
	start := v.Children[0].Len()
	v.Children[0].Resize(start + length)
	vector.Values[vector.Range](v)[row] = v.Children[0].RangeFrom(start)
	return start
}

func sliceWriter(element Writer) Writer {
	return func(v *vector.Vector, row int, value reflect.Value) (err error) {
		for i, start := 0, grow(v, row, value.Len()); i < value.Len() && err == nil; i++ {
			err = element(v.Children[0], start+i, value.Index(i))
		}
		return err
	}
}

// mapWriter sorts the entries, as Go's order would differ from one attempt to the next.
func mapWriter(key, element Writer) Writer {
	return func(v *vector.Vector, row int, value reflect.Value) error {
		entries := vector.New(v.Children[0].Type)
		entries.Reset(value.Len())
		keys, order := entries.Children[0], make([]uint32, 0, value.Len())
		for k, e := range value.Seq2() {
			if err := cmp.Or(key(keys, len(order), k), element(entries.Children[1], len(order), e)); err != nil {
				return err
			}
			order = append(order, uint32(len(order)))
		}
		slices.SortFunc(order, func(a, b uint32) int { return vector.Compare(keys, int(a), keys, int(b)) })
		start := v.Children[0].Len()
		v.Children[0].AppendRows(entries, order)
		vector.Values[vector.Range](v)[row] = v.Children[0].RangeFrom(start)
		return nil
	}
}

func structWriter(members []member) Writer {
	var writers []Writer
	for _, m := range members {
		writers = append(writers, NewWriter(m.Type))
	}
	return func(v *vector.Vector, row int, value reflect.Value) (err error) {
		for i := 0; i < len(writers) && err == nil; i++ {
			err = writers[i](v.Children[i], row, value.FieldByIndex(members[i].Index))
		}
		return err
	}
}

// Encoder makes batches of a slice of values, with the columns that Columns gives. It is for one thread.
type Encoder struct {
	Columns []types.Field
	write   Writer
	rows    *vector.Vector
	spread  bool
}

// NewEncoder returns the encoder of slices of a type.
func NewEncoder(t reflect.Type) (*Encoder, error) {
	columns, err := Columns(t)
	if err != nil {
		return nil, err
	}
	sql, _ := Of(t)
	return &Encoder{columns, NewWriter(t), vector.New(sql), IsRecord(t)}, nil
}

// Encode returns a batch that is valid until the next call.
func (e *Encoder) Encode(slice any) (_ *vector.Batch, err error) {
	values := reflect.ValueOf(slice)
	e.rows.Reset(values.Len())
	for row := 0; row < values.Len() && err == nil; row++ {
		err = e.write(e.rows, row, values.Index(row))
	}
	if e.spread {
		return &vector.Batch{Columns: e.rows.Children, Rows: values.Len()}, err
	}
	return &vector.Batch{Columns: []*vector.Vector{e.rows}, Rows: values.Len()}, err
}

// Batches yields some values in batches, and ends at their first error.
func Batches[T any](e *Encoder, values iter.Seq2[T, error]) iter.Seq2[*vector.Batch, error] {
	return func(yield func(*vector.Batch, error) bool) {
		var held []T
		for value, err := range values {
			if err != nil {
				yield(nil, err)
				return
			}
			if held = append(held, value); len(held) == vector.BatchSize {
				if !yield(e.Encode(held)) {
					return
				}
				held = held[:0]
			}
		}
		yield(e.Encode(held))
	}
}
