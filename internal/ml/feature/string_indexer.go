package feature

import (
	"fmt"
	"slices"

	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/ml"
	"github.com/virga/virga/internal/sql/ast"
)

// maxLabels keeps a column of unique values from all coming to the driver.
const maxLabels = 1 << 24

var stringOrderType = ml.Param[string]{Name: "stringOrderType", Default: "frequencyDesc", Check: ml.OneOf("frequencyDesc", "frequencyAsc", "alphabetDesc", "alphabetAsc")}

func stringIndexer() *ml.Class {
	return estimator("StringIndexer", fitStringIndexer, loadData[stringIndexerModel], withColumns(handleInvalid, stringOrderType)...)
}

type stringIndexerModel struct {
	Labels [][]string `virga:"labelsArray"` // for each column
}

// labelsIn returns a column as strings, with NULL for NaN.
func labelsIn(rows *ml.Frame, name string) (ast.Expr, error) {
	c, err := rows.Typed(name, "strings or numbers", func(t types.Type) bool { return t.Kind == types.KindString || t.IsNumeric() })
	if c.Type.IsFloating() {
		c.Expr = ast.Apply("if", isPresent(c), c.Expr, &ast.Literal{})
	}
	return &ast.Cast{Arg: c.Expr, To: types.String}, err
}

func fitStringIndexer(s ml.Session, p ml.Params, rows *ml.Frame) (ml.Model, error) {
	inputs, _, err := columnsOf(p)
	labels := make([]ast.Expr, len(inputs))
	for i := 0; i < len(inputs) && err == nil; i++ {
		labels[i], err = labelsIn(rows, inputs[i])
	}
	if err != nil {
		return nil, err
	}
	order := map[string]string{
		"frequencyDesc": "count(*) DESC, label", "frequencyAsc": "count(*), label", "alphabetDesc": "label DESC", "alphabetAsc": "label",
	}[stringOrderType.In(p)]
	query := "SELECT place, label FROM input LATERAL VIEW posexplode(labels) AS place, label GROUP BY place, label ORDER BY " + order + " LIMIT ?"
	var found []struct {
		Place int
		Label *string
	}
	if err := s.Collect(ml.SQL(query, rows.Select(ast.Named(ast.Apply("array", labels...), "labels")), ast.Number(int32(maxLabels+1))), &found); err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, rows.Empty()
	}
	if len(found) > maxLabels {
		return nil, ml.InvalidData.New("%s found more than %d labels in the columns %q, which is its limit. Use HashingTF for so many.", rows.Owner, maxLabels, inputs)
	}
	m := stringIndexerModel{slices.Repeat([][]string{{}}, len(inputs))}
	for _, f := range found {
		if f.Label != nil {
			m.Labels[f.Place] = append(m.Labels[f.Place], *f.Label)
		}
	}
	return m, nil
}

func (m stringIndexerModel) Save(ml.Params) ml.Saved { return ml.Data(m) }

func (m stringIndexerModel) Attribute(c ml.Call) (any, error) {
	if c.Name == "labels" {
		if len(m.Labels) != 1 {
			return nil, ml.InvalidParam.New("The model has the labels of %d columns. Use labelsArray.", len(m.Labels))
		}
		return m.Labels[0], nil
	}
	text := fmt.Sprintf("StringIndexerModel: uid=%s, handleInvalid=%s", c.Params.UID, handleInvalid.In(c.Params))
	return c.Among(map[string]any{"labelsArray": m.Labels, "toString": text})
}

func (m stringIndexerModel) Transform(p ml.Params, rows *ml.Frame) error {
	return eachColumn(p, len(m.Labels), "labels", func(i int, input, output string) error {
		if !rows.Has(input) { // As in Spark, so that a pipeline that indexes its labels can predict without them.
			return nil
		}
		labels, err := labelsIn(rows, input)
		if err != nil {
			return err
		}
		indices := ml.Apply(&indexing{Owner: rows.Owner, Column: input, Labels: m.Labels[i], Invalid: handleInvalid.In(p)}, types.Double, labels)
		attribute := ml.Attribute{Kind: ml.Nominal, Name: output, Values: m.Labels[i]}
		switch handleInvalid.In(p) {
		case skip:
			rows.Keep(ast.Apply("isnotnull", indices))
		case keep:
			attribute.Values = append(slices.Clip(attribute.Values), "__unknown")
		}
		return rows.Add(output, indices, attribute.Metadata())
	})
}

// placesIn returns where each word is.
func placesIn(words []string) map[string]int32 {
	places := make(map[string]int32, len(words))
	for i, word := range words {
		places[word] = int32(i)
	}
	return places
}

// indexing gives NULL for a row that is to be skipped.
type indexing struct {
	Owner, Column, Invalid string
	Labels                 []string
	places                 map[string]int32
}

func (k *indexing) Compute(args []*vector.Vector, out *vector.Vector) error {
	if k.places == nil {
		k.places = placesIn(k.Labels)
	}
	labels, indices := vector.Values[vector.View](args[0]), vector.Values[float64](out)
	for row := range indices {
		switch place, ok := k.places[labels[row].Text()]; {
		case ok && !args[0].IsNull(row):
			indices[row] = float64(place)
		case k.Invalid == keep:
			indices[row] = float64(len(k.Labels))
		case k.Invalid == skip:
			out.SetNull(row)
		case args[0].IsNull(row):
			return ml.Found(k.Owner, "NULL or NaN", k.Column, skipOrKeep)
		default:
			return ml.Found(k.Owner, fmt.Sprintf("the unseen label %q", labels[row].Text()), k.Column, skipOrKeep)
		}
	}
	return nil
}
