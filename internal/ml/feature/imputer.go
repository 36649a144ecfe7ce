package feature

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/ml"
	"github.com/virga/virga/internal/sql/ast"
	"github.com/virga/virga/internal/sql/translate"
)

var (
	strategy     = ml.Param[string]{Name: "strategy", Default: "mean", Check: ml.OneOf("mean", "median", "mode")}
	missingValue = ml.Param[float64]{Name: "missingValue", Default: math.NaN()}
)

func imputer() *ml.Class {
	return estimator("Imputer", fitImputer, loadImputer, withColumns(strategy, missingValue, relativeError)...)
}

// imputerModel has a double for each of its columns.
type imputerModel struct {
	columns    []types.Field
	surrogates []any
}

// isMissing tests a double. In SQL, NaN equals NaN.
func isMissing(p ml.Params, value ast.Expr) ast.Expr {
	return &ast.Logical{Or: true, Terms: []ast.Expr{ast.Apply("isnull", value), ast.Apply("=", value, ast.Number(missingValue.In(p)))}}
}

func fitImputer(s ml.Session, p ml.Params, rows *ml.Frame) (ml.Model, error) {
	inputs, _, err := columnsOf(p)
	if err != nil {
		return nil, err
	}
	var m imputerModel
	items := []ast.Expr{ast.Apply("count", &ast.Star{})}
	for _, name := range inputs {
		input, err := rows.Doubles(name)
		if err != nil {
			return nil, err
		}
		present := ast.Apply("if", isMissing(p, input.Expr), &ast.Literal{}, ast.Apply("nanvl", input.Expr, &ast.Literal{}))
		m.columns = append(m.columns, types.Field{Name: name, Type: types.Double})
		items = append(items, map[string]ast.Expr{
			"mean":   ast.Apply("avg", present),
			"median": ast.Apply("percentile_approx", present, ast.Number(0.5), accuracyOf(p)),
			"mode":   ast.Apply("mode", present, &ast.Literal{Value: true, Type: types.Boolean}), // The least of the commonest.
		}[strategy.In(p)])
	}
	var found []any
	if err := s.One(ast.Grouped(rows.Input, nil, items...), &found); err != nil {
		return nil, err
	}
	if m.surrogates = found[1:]; found[0] == int64(0) {
		return nil, rows.Empty()
	}
	if at := slices.Index(m.surrogates, nil); at >= 0 {
		return nil, ml.Found(rows.Owner, "only NULL, NaN and the missingValue", inputs[at], "It needs a value to fill them with.")
	}
	return m, nil
}

func loadImputer(r *ml.Reader) (ml.Model, error) {
	data, err := r.Frame("", r.Table("data"))
	if err != nil {
		return nil, err
	}
	m := imputerModel{columns: data.Columns}
	if err := r.Data(&m.surrogates); err != nil {
		return nil, err
	}
	for i, surrogate := range m.surrogates {
		if _, ok := surrogate.(float64); !ok {
			return nil, ml.InvalidModel.New("Its column `%s` holds no double.", m.columns[i].Name)
		}
	}
	return m, nil
}

func (m imputerModel) table() ast.Relation { return translate.Table(m.columns, m.surrogates) }

func (m imputerModel) Save(ml.Params) ml.Saved {
	return ml.Saved{Tables: map[string]ast.Relation{"data": m.table()}}
}

func (m imputerModel) Attribute(c ml.Call) (any, error) {
	text := fmt.Sprintf("ImputerModel: uid=%s, strategy=%s, missingValue=%s", c.Params.UID, strategy.In(c.Params), ml.Double(missingValue.In(c.Params)))
	return c.Among(map[string]any{"surrogateDF": m.table(), "toString": text})
}

func (m imputerModel) Transform(p ml.Params, rows *ml.Frame) error {
	inputs, outputs, err := columnsOf(p)
	if err != nil {
		return err
	}
	for i, name := range inputs {
		input, err := rows.Typed(name, "numbers", types.Type.IsNumeric)
		if err != nil {
			return err
		}
		at := slices.IndexFunc(m.columns, func(f types.Field) bool { return strings.EqualFold(f.Name, name) })
		if at < 0 {
			return ml.InvalidColumn.New("%s was not fitted to the column `%s`.", rows.Owner, name)
		}
		surrogate := &ast.Cast{Arg: ast.Number(m.surrogates[at].(float64)), To: input.Type}
		rows.Put(outputs[i], ast.Apply("if", isMissing(p, &ast.Cast{Arg: input.Expr, To: types.Double}), surrogate, input.Expr), "")
	}
	return nil
}
