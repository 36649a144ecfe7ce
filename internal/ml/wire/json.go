package wire

import (
	"encoding/json"
	"math"
	"reflect"

	"github.com/virga/virga/internal/data/text"
	"github.com/virga/virga/internal/ml/linalg"
)

// ToJSON returns what package json writes as Spark does a param's value. Spark takes no integer for a double.
func ToJSON(value any) any {
	switch v := value.(type) {
	case float64:
		for name, special := range specials() {
			if v == special || math.IsNaN(v) && math.IsNaN(special) {
				return name
			}
		}
		return json.Number(text.AppendFloat(nil, v, 64))
	case linalg.Vector:
		if v.IsSparse() {
			return map[string]any{"type": sparseForm, "size": v.Size, "indices": ToJSON(v.Indices), "values": ToJSON(v.Values)}
		}
		return map[string]any{"type": denseForm, "values": ToJSON(v.Values)}
	case linalg.Matrix:
		object := map[string]any{"class": "matrix", "type": denseForm, "numRows": v.Rows, "numCols": v.Columns, "values": ToJSON(v.Values), "isTransposed": v.ByRows}
		if v.IsSparse() {
			object["type"], object["colPtrs"], object["rowIndices"] = sparseForm, ToJSON(v.Starts), ToJSON(v.Indices)
		}
		return object
	}
	list := reflect.ValueOf(value)
	if list.Kind() != reflect.Slice {
		return value
	}
	elements := make([]any, list.Len())
	for i := range elements {
		elements[i] = ToJSON(list.Index(i).Interface())
	}
	return elements
}

func specials() map[string]float64 {
	return map[string]float64{"NaN": math.NaN(), "Inf": math.Inf(1), "-Inf": math.Inf(-1)}
}

// FromJSON reads a param's value as Value would give it. With asNumbers, the names of NaN and the infinities are those.
// What is no such value stays text.
func FromJSON(encoded json.RawMessage, asNumbers bool) any {
	var integer int64
	var list []json.RawMessage
	var value any
	switch _ = json.Unmarshal(encoded, &value); v := value.(type) { // Its own document has been checked.
	case float64:
		if json.Unmarshal(encoded, &integer) == nil {
			return integer
		}
	case string:
		if special, ok := specials()[v]; ok && asNumbers {
			return special
		}
	case []any:
		_ = json.Unmarshal(encoded, &list)
		for i, element := range list {
			v[i] = FromJSON(element, asNumbers)
		}
	case map[string]any:
		return udtFromJSON(encoded)
	}
	return value
}

func udtFromJSON(encoded json.RawMessage) any {
	var o struct {
		Class                        string
		Type, Size, NumRows, NumCols int
		Indices, ColPtrs, RowIndices []int32
		Values                       json.RawMessage
		IsTransposed                 bool
	}
	var values []float64
	if json.Unmarshal(encoded, &o) != nil || !Convert(FromJSON(o.Values, true), &values) {
		return string(encoded)
	}
	m := linalg.Matrix{Rows: o.NumRows, Columns: o.NumCols, Starts: o.ColPtrs, Indices: o.RowIndices, Values: values, ByRows: o.IsTransposed}
	switch v := linalg.Sparse(o.Size, o.Indices, values); {
	case o.Class == "matrix" && linalg.CheckMatrix(m) == nil:
		return m
	case o.Class == "" && o.Type == denseForm:
		return linalg.Dense(values)
	case o.Class == "" && linalg.CheckVector(v) == nil:
		return v
	}
	return string(encoded)
}
