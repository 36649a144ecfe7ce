package feature

import (
	"fmt"

	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/ml"
)

var givenLabels = ml.Param[[]string]{Name: "labels", Optional: true}

func indexToString() *ml.Class {
	return transformer("IndexToString", addLabels, ml.InputCol, ml.OutputCol, givenLabels)
}

func addLabels(p ml.Params, rows *ml.Frame) error {
	input, err := rows.Doubles(ml.InputCol.In(p))
	if err != nil {
		return err
	}
	labels := givenLabels.In(p)
	if len(labels) == 0 {
		labels = ml.AttributeOf(input.Field).Values
	}
	if len(labels) == 0 {
		return ml.InvalidParam.New("%s needs the param `labels`, as the metadata of the column `%s` has none.", rows.Owner, input.Name)
	}
	return rows.Add(ml.OutputCol.In(p), ml.Apply(labelling{rows.Owner, input.Name, labels}, types.String, input.Expr), "")
}

type labelling struct {
	Owner, Column string
	Labels        []string
}

func (k labelling) Compute(args []*vector.Vector, out *vector.Vector) error {
	for row, index := range vector.Values[float64](args[0])[:out.Len()] {
		switch {
		case args[0].IsNull(row):
			out.SetNull(row)
		case index >= 0 && index < float64(len(k.Labels)):
			vector.Values[vector.View](out)[row] = out.Heap.AddString(k.Labels[int(index)])
		default:
			return ml.Found(k.Owner, ml.Double(index), k.Column, fmt.Sprintf("It has only %d labels.", len(k.Labels)))
		}
	}
	return nil
}
