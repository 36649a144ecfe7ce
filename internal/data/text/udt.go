package text

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/virga/virga/internal/data/vector"
)

// appendUDT writes a vector or a matrix as its class in Spark does. What a damaged value lacks is left out.
func appendUDT(dst []byte, v *vector.Vector, row int) []byte {
	fields := v.Children
	isDense := vector.Values[int8](fields[0])[row] != 0
	number := func(field int) int { return int(vector.Values[int32](fields[field])[row]) }
	switch {
	case v.Type.UDT.IsVector() && isDense:
		return appendList(dst, elementsAt[float64](fields[3], row), appendDouble)
	case v.Type.UDT.IsVector():
		dst = fmt.Appendf(dst, "(%d,", number(1))
		dst = appendList(dst, elementsAt[int32](fields[2], row), func(dst []byte, i int32) []byte { return strconv.AppendInt(dst, int64(i), 10) })
		return append(appendList(append(dst, ','), elementsAt[float64](fields[3], row), appendDouble), ')')
	}
	values, isTransposed := elementsAt[float64](fields[5], row), vector.Values[bool](fields[6])[row]
	if isDense {
		return appendDenseMatrix(dst, number(1), number(2), values, isTransposed)
	}
	dst = fmt.Appendf(dst, "%d x %d CSCMatrix", number(1), number(2))
	starts, indices := elementsAt[int32](fields[3], row), elementsAt[int32](fields[4], row)
	for at, line := 0, 0; at < min(len(values), len(indices)); at++ {
		for line+1 < len(starts) && int(starts[line+1]) <= at {
			line++
		}
		i, j := int(indices[at]), line
		if isTransposed {
			i, j = j, i
		}
		dst = appendDouble(fmt.Appendf(dst, "\n(%d,%d) ", i, j), values[at])
	}
	return dst
}

func elementsAt[T any](list *vector.Vector, row int) []T {
	r := vector.Values[vector.Range](list)[row]
	return vector.Values[T](list.Children[0])[r.Start:][:r.Len]
}

func appendDouble(dst []byte, f float64) []byte { return AppendFloat(dst, f, 64) }

func appendList[T any](dst []byte, items []T, appendItem func([]byte, T) []byte) []byte {
	dst = append(dst, '[')
	for i, item := range items {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = appendItem(dst, item)
	}
	return append(dst, ']')
}

// appendDenseMatrix pads each column to two more than its longest number.
func appendDenseMatrix(dst []byte, rows, columns int, values []float64, isTransposed bool) []byte {
	if rows <= 0 || columns <= 0 || rows*columns != len(values) {
		return dst
	}
	lines := make([]string, rows)
	for j := range columns {
		cells, width := make([]string, rows), 0
		for i := range cells {
			at := j*rows + i
			if isTransposed {
				at = i*columns + j
			}
			cells[i] = string(appendDouble(nil, values[at]))
			width = max(width, len(cells[i])+2)
		}
		for i, cell := range cells {
			lines[i] += cell + strings.Repeat(" ", width-len(cell))
		}
	}
	return append(dst, strings.Join(lines, "\n")...)
}
