package feature

import (
	"math"

	"github.com/virga/virga/internal/ml"
	"github.com/virga/virga/internal/sql/ast"
)

// What handleInvalid can do with a row.
const fail, skip, keep = "error", "skip", "keep"

// skipOrKeep is the advice for a value that handleInvalid could let pass.
const skipOrKeep = `Set handleInvalid to "skip" to drop such rows, or to "keep".`

var (
	handleInvalid = ml.Param[string]{Name: "handleInvalid", Default: fail, Check: ml.OneOf(fail, skip, keep)}
	relativeError = ml.Param[float64]{Name: "relativeError", Default: 0.001, Check: ml.Between(0.0, 1)}
	isBinary      = ml.Param[bool]{Name: "binary"}

	// These are for the stages that take one column or several.
	inputCol   = ml.Param[string]{Name: ml.InputCol.Name, Optional: true}
	inputCols  = ml.Param[[]string]{Name: "inputCols", Optional: true}
	outputCols = ml.Param[[]string]{Name: "outputCols", Optional: true}
)

// withColumns returns some params, and those of one column or several.
func withColumns(params ...ml.Declared) []ml.Declared {
	return append(params, inputCol, ml.OutputCol, inputCols, outputCols)
}

// columnsOf returns the names of the inputs, and of as many outputs.
func columnsOf(p ml.Params) (inputs, outputs []string, _ error) {
	inputs, outputs = inputCols.In(p), outputCols.In(p)
	switch {
	case inputCol.IsSet(p) == inputCols.IsSet(p):
		return nil, nil, ml.InvalidParam.New("%s needs exactly one of the params `inputCol` and `inputCols`.", p.Owner())
	case inputCol.IsSet(p) && outputCols.IsSet(p), inputCols.IsSet(p) && ml.OutputCol.IsSet(p):
		return nil, nil, ml.InvalidParam.New("%s takes `outputCol` with `inputCol`, and `outputCols` with `inputCols`.", p.Owner())
	case inputCol.IsSet(p):
		return []string{inputCol.In(p)}, []string{ml.OutputCol.In(p)}, nil
	case len(inputs) != len(outputs) || len(inputs) == 0:
		return nil, nil, ml.InvalidParam.New("%s has %d `inputCols` and %d `outputCols`. It needs as many of each, and at least one.", p.Owner(), len(inputs), len(outputs))
	}
	return inputs, outputs, nil
}

// eachColumn calls add for each input and its output. The stage has what it needs for count of them.
func eachColumn(p ml.Params, count int, what string, add func(i int, input, output string) error) error {
	inputs, outputs, err := columnsOf(p)
	if err == nil && len(inputs) != count {
		return ml.InvalidParam.New("%s has %s for %d columns, but %d input columns.", p.Owner(), what, count, len(inputs))
	}
	for i := 0; i < len(inputs) && err == nil; i++ {
		err = add(i, inputs[i], outputs[i])
	}
	return err
}

// accuracyOf returns the last argument of percentile_approx.
func accuracyOf(p ml.Params) ast.Expr {
	return ast.Number(int32(min(math.Ceil(1/relativeError.In(p)), math.MaxInt32)))
}

// isPresent tests that a value is neither NULL nor NaN.
func isPresent(c ml.Column) ast.Expr {
	present := ast.Apply("isnotnull", c.Expr)
	if !c.Type.IsFloating() {
		return present
	}
	return &ast.Logical{Terms: []ast.Expr{present, ast.Apply("not", ast.Apply("isnan", c.Expr))}}
}
