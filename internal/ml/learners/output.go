package learners

import (
	"slices"

	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/ml"
	"github.com/virga/virga/internal/ml/dataset"
	"github.com/virga/virga/internal/ml/linalg"
	"github.com/virga/virga/internal/sql/ast"
)

// formula computes some numbers from a vector. It is data that package ship can carry.
type formula interface {
	Score(row linalg.Vector, out []float64) error
}

// output is a column that a model adds, and the method that gives its value for one vector.
type output struct {
	column, method string // either may be empty
	formula        formula
	// of is the output that the formula takes, or nil for the features.
	of *output
	// A vector has a size. Otherwise the value is a double, or an int.
	size     int
	isInt    bool
	metadata string
}

// predictor is a model that computes its outputs from the features of one row.
type predictor struct {
	features int
	outputs  []*output
}

// numericOutput returns that of a regressor.
func numericOutput(column, method string, f formula) *output {
	return &output{column: column, method: method, formula: f, metadata: ml.Attribute{}.Metadata()}
}

func nominal(count int) string { return ml.Attribute{Kind: ml.Nominal, Count: count}.Metadata() }

func (m predictor) transform(p ml.Params, rows *ml.Frame) error {
	features, err := rows.Vectors(ml.FeaturesCol.In(p))
	if err != nil {
		return err
	}
	return m.add(rows, features)
}

func (m predictor) add(rows *ml.Frame, features ml.Column) error {
	reader := rows.Features(features, m.features)
	reader.Finite = true
	for _, o := range m.outputs {
		if o.column == "" {
			continue
		}
		if err := rows.Add(o.column, o.expr(reader, features.Expr), o.metadata); err != nil {
			return err
		}
	}
	return nil
}

func (o *output) expr(reader ml.Features, features ast.Expr) ast.Expr {
	if o.of != nil {
		features, reader.Size, reader.Finite = o.of.expr(reader, features), o.of.size, false
	}
	result := types.Double
	if o.isInt {
		result = types.Int
	} else if o.size > 0 {
		result = types.Vector
	}
	return ml.Apply(&scoring{reader, o.formula, o.size, o.isInt}, result, features)
}

type scoring struct {
	Features ml.Features
	Formula  formula
	Size     int
	IsInt    bool
}

func (k *scoring) Compute(args []*vector.Vector, out *vector.Vector) error {
	one := []float64{0}
	for row := range out.Len() {
		v, err := k.Features.At(args[0], row)
		switch {
		case err != nil:
		case k.Size > 0:
			err = k.Formula.Score(v, linalg.NewDense(out, row, k.Size))
		case k.IsInt:
			err = k.Formula.Score(v, one)
			vector.Values[int32](out)[row] = int32(one[0])
		default:
			err = k.Formula.Score(v, vector.Values[float64](out)[row:row+1])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// attribute answers the methods of the outputs, and else with one of some values.
func (m predictor) attribute(c ml.Call, values map[string]any) (any, error) {
	at := slices.IndexFunc(m.outputs, func(o *output) bool { return o.method != "" && o.method == c.Name })
	if values["numFeatures"] = m.features; at < 0 {
		return c.Among(values)
	}
	var row linalg.Vector
	if err := c.Scan(&row); err != nil {
		return nil, err
	}
	if row.Size != m.features || slices.ContainsFunc(row.Values, func(x float64) bool { return !dataset.IsFinite(x) }) {
		return nil, dataset.Invalid("The method %s needs a vector of %d finite numbers, and not %.100s.", c.Name, m.features, row.String())
	}
	switch numbers, err := m.outputs[at].compute(row); {
	case err != nil:
		return nil, err
	case m.outputs[at].size > 0:
		return linalg.Dense(numbers), nil
	case m.outputs[at].isInt:
		return int(numbers[0]), nil
	default:
		return numbers[0], nil
	}
}

func (o *output) compute(row linalg.Vector) ([]float64, error) {
	if o.of != nil {
		given, err := o.of.compute(row)
		if err != nil {
			return nil, err
		}
		row = linalg.Dense(given)
	}
	numbers := make([]float64, max(o.size, 1))
	return numbers, o.formula.Score(row, numbers)
}
