package function

import (
	"errors"
	"strings"
	"unsafe"

	"github.com/virga/virga/internal/data/decimal"
	"github.com/virga/virga/internal/data/text"
	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
)

// ErrNull is what the code for one row returns to give NULL.
var ErrNull = errors.New("the result is NULL")

// Row is the arguments of a call, at one row.
type Row struct {
	*Site
	Vectors []*vector.Vector
	Out     *vector.Vector
	Index   int
}

// Has reports whether the call has an argument i.
func (r *Row) Has(i int) bool { return i < len(r.Vectors) }

// IsNull reports whether argument i is NULL.
func (r *Row) IsNull(i int) bool { return r.Vectors[i].IsNull(r.Index) }

// Arg returns argument i, whose layout has the Go type T.
func Arg[T any](r *Row, i int) *T {
	values := vector.Values[T](r.Vectors[i])
	return &values[min(r.Index, len(values)-1)]
}

// Text returns a string or binary argument. It is valid until the batch ends.
func (r *Row) Text(i int) string { return Arg[vector.View](r, i).Text() }

// Bytes is Text as bytes. Do not change them.
func (r *Row) Bytes(i int) []byte { return Arg[vector.View](r, i).Bytes() }

// Int returns an argument that is held in 32 bits.
func (r *Row) Int(i int) int { return int(*Arg[int32](r, i)) }

// IntOr is Int for an optional argument.
func (r *Row) IntOr(i, otherwise int) int {
	if r.Has(i) {
		return r.Int(i)
	}
	return otherwise
}

// TextOr is Text for an optional argument.
func (r *Row) TextOr(i int, otherwise string) string {
	if r.Has(i) {
		return r.Text(i)
	}
	return otherwise
}

// Long returns an argument that is held in 64 bits.
func (r *Row) Long(i int) int64 { return *Arg[int64](r, i) }

// Double returns a float or double argument.
func (r *Row) Double(i int) float64 {
	if r.Vectors[i].Type.Kind == types.KindFloat {
		return float64(*Arg[float32](r, i))
	}
	return *Arg[float64](r, i)
}

// Exact returns an argument that is held as a boolean or as an integer of any width.
func (r *Row) Exact(i int) decimal.Int128 {
	switch r.Vectors[i].Type.Layout() {
	case types.LayoutBool, types.LayoutInt8:
		return decimal.FromInt64(int64(*Arg[int8](r, i)))
	case types.LayoutInt16:
		return decimal.FromInt64(int64(*Arg[int16](r, i)))
	case types.LayoutInt32:
		return decimal.FromInt64(int64(r.Int(i)))
	case types.LayoutInt64:
		return decimal.FromInt64(r.Long(i))
	}
	return *Arg[decimal.Int128](r, i)
}

// Scale returns the scale of a decimal argument, and 0 for any other.
func (r *Row) Scale(i int) int { return int(r.Vectors[i].Type.Scale) }

// SQL returns an argument as error messages quote it.
func (r *Row) SQL(i int) string {
	return text.SQLLiteral(r.Vectors[i].Type, r.Vectors[i].Get(r.Index), r.Env.Zone)
}

// Fits reports whether n is within the range of a type that is held as an integer.
func Fits(n decimal.Int128, t types.Type) bool {
	if t.Kind == types.KindDecimal {
		return n.FitsPrecision(int(t.Precision))
	}
	unused := unusedBits[t.Kind] & 63
	return n.IsInt64() && n.Int64()<<unused>>unused == n.Int64()
}

// unusedBits is how much narrower than an int64 each kind is. Asking a Type at each row costs a copy of it.
var unusedBits = func() (bits [types.KindStruct + 1]int) {
	for kind := range bits {
		bits[kind] = 64 - 8*types.Type{Kind: types.Kind(kind)}.Layout().Width()
	}
	return bits
}()

// EachRow makes a kernel from code that writes one row of r.Out. It passes over rows that are already NULL.
func EachRow(write func(r *Row) error) Maker {
	return func(site Site) (Kernel, error) {
		r := &Row{Site: &site}
		return func(args []*vector.Vector, out *vector.Vector) error {
			for r.start(args, out); r.next(); {
				if err := write(r); err != nil && !r.forgive(err) {
					return err
				}
			}
			return nil
		}, nil
	}
}

func (r *Row) start(args []*vector.Vector, out *vector.Vector) {
	r.Vectors, r.Out, r.Index = args, out, -1
}

// next moves to the next row that is not NULL, and reports whether there is one.
func (r *Row) next() bool {
	for r.Index++; r.Index < r.Out.Len(); r.Index++ {
		if r.Out.Nulls == nil || !r.Out.Nulls.Get(r.Index) {
			return true
		}
	}
	return false
}

// forgive makes the row NULL, if that is what its error comes to.
func (r *Row) forgive(err error) bool {
	if !r.Try && !errors.Is(err, ErrNull) {
		return false
	}
	r.Out.SetNull(r.Index)
	return true
}

// PerRow is EachRow for code that returns the row's value, whose layout has the Go type R.
func PerRow[R any](compute func(r *Row) (R, error)) Maker {
	return func(site Site) (Kernel, error) {
		r := &Row{Site: &site}
		return func(args []*vector.Vector, out *vector.Vector) (err error) {
			values := vector.Values[R](out)
			for r.start(args, out); r.next(); {
				if values[r.Index], err = compute(r); err != nil && !r.forgive(err) {
					return err
				}
			}
			return nil
		}, nil
	}
}

// PerRowExact is PerRow for a result that is held as an integer of any width.
func PerRowExact(compute func(r *Row) (decimal.Int128, error)) Maker {
	return func(site Site) (Kernel, error) {
		switch site.Result.Layout() {
		case types.LayoutInt8:
			return narrowed[int8](compute)(site)
		case types.LayoutInt16:
			return narrowed[int16](compute)(site)
		case types.LayoutInt32:
			return narrowed[int32](compute)(site)
		case types.LayoutInt64:
			return narrowed[int64](compute)(site)
		}
		return PerRow(compute)(site)
	}
}

func narrowed[R int8 | int16 | int32 | int64](compute func(r *Row) (decimal.Int128, error)) Maker {
	return PerRow(func(r *Row) (R, error) {
		n, err := compute(r)
		return R(n.Lo), err
	})
}

// PerRowFloat is PerRow for a float or a double.
func PerRowFloat(compute func(r *Row) (float64, error)) Maker {
	return func(site Site) (Kernel, error) {
		if site.Result.Kind != types.KindFloat {
			return PerRow(compute)(site)
		}
		return PerRow(func(r *Row) (float32, error) {
			f, err := compute(r)
			return float32(f), err
		})(site)
	}
}

// PerRowText is PerRow for code that appends a string to an empty dst.
func PerRowText(build func(dst []byte, r *Row) ([]byte, error)) Maker {
	return func(site Site) (Kernel, error) {
		var buffer []byte
		return PerRow(func(r *Row) (_ vector.View, err error) {
			buffer, err = build(buffer[:0], r)
			return r.Out.Heap.Add(buffer), err
		})(site)
	}
}

// PerRowSlice is PerRow for code that returns a part of a string argument, which is not copied.
func PerRowSlice(cut func(r *Row) (string, error)) Maker {
	return PerRow(func(r *Row) (vector.View, error) {
		s, err := cut(r)
		return vector.ViewOf(unsafe.Slice(unsafe.StringData(s), len(s))), err
	})
}

// Cache keeps what was made from the last text, such as a compiled pattern.
type Cache[T any] struct {
	key   string
	value T
	valid bool
}

// Get returns build(key), which it calls only when the key changes.
func (c *Cache[T]) Get(key string, build func(string) (T, error)) (value T, err error) {
	if !c.valid || key != c.key {
		c.key = strings.Clone(key)
		c.value, err = build(c.key)
		c.valid = err == nil
	}
	return c.value, err
}
