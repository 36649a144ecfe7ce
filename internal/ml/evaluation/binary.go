package evaluation

import (
	"cmp"
	"fmt"
	"math"

	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/ml"
	"github.com/virga/virga/internal/sql/ast"
)

var (
	binaryMetric = metrics("areaUnderROC", "areaUnderPR")
	numBins      = ml.Param[int]{Name: "numBins", Default: 1000, Check: ml.AtLeast(0)}
)

func binaryEvaluator() *ml.Class {
	return evaluator("BinaryClassification", evaluateBinary, ml.RawPredictionCol, ml.LabelCol, ml.WeightCol, binaryMetric, numBins)
}

// Curve returns, of the columns label, prediction and weight, a row for each prediction as a threshold: that, the weights
// of the true and the false positives at it as hits and alarms, and those of all positives and negatives.
// If bins is above 0, it keeps from one to two times as many of the rows, evenly spaced. They have no order.
func Curve(input ast.Relation, bins int) ast.Relation {
	const query = `
		WITH scores AS (
			SELECT prediction AS threshold, sum(if(label > 0.5D, weight, 0D)) AS positive, sum(if(label > 0.5D, 0D, weight)) AS negative
			FROM input GROUP BY prediction
		), running AS (
			SELECT threshold, row_number() OVER ranked AS place, count(*) OVER whole AS places,
				sum(positive) OVER above AS hits, sum(negative) OVER above AS alarms,
				sum(positive) OVER whole AS positives, sum(negative) OVER whole AS negatives
			FROM scores WINDOW ranked AS (ORDER BY threshold DESC),
				above AS (ORDER BY threshold DESC ROWS UNBOUNDED PRECEDING),
				whole AS (ORDER BY threshold DESC ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)
		)
		SELECT threshold, hits, alarms, positives, negatives FROM running WHERE place % greatest(places DIV ?, 1) = 0 OR place = places`
	return ml.SQL(query, input, ast.Number(int64(cmp.Or(bins, math.MaxInt))))
}

// Areas are those under the curves of a binary classifier.
type Areas struct{ ROC, PR, Weight float64 }

// AreasUnder sums the trapezoids of a Curve. The ROC runs from (0, 0) to (1, 1), and the other starts level.
func AreasUnder(s ml.Session, curve ast.Relation) (areas Areas, err error) {
	const query = `
		WITH points AS (
			SELECT threshold, positives + negatives AS weight, coalesce(try_divide(hits, hits + alarms), 1D) AS precise,
				coalesce(try_divide(hits, positives), 0D) AS recall, coalesce(try_divide(alarms, negatives), 0D) AS fallout
			FROM input
		), trapezoids AS (
			SELECT weight, recall, fallout,
				(fallout - lag(fallout, 1, 0D) OVER ranked) * (recall + lag(recall, 1, 0D) OVER ranked) / 2 AS roc,
				(recall - lag(recall, 1, 0D) OVER ranked) * (precise + coalesce(lag(precise) OVER ranked, precise)) / 2 AS pr
			FROM points WINDOW ranked AS (ORDER BY threshold DESC)
		)
		SELECT coalesce(sum(roc) + (1 - max(fallout)) * (1 + max(recall)) / 2, 0) AS roc, coalesce(sum(pr), 0) AS pr, coalesce(max(weight), 0) AS weight
		FROM trapezoids`
	err = s.One(ml.SQL(query, curve), &areas)
	return areas, err
}

func evaluateBinary(s ml.Session, p ml.Params, rows *ml.Frame) (float64, error) {
	raw, err := rows.Typed(ml.RawPredictionCol.In(p), "numbers or vectors", func(t types.Type) bool { return t.IsNumeric() || t.UDT == types.VectorUDT })
	if err != nil {
		return 0, err
	}
	score := ml.Apply(&picking{rows.Features(raw, ml.AnySize)}, types.Double, raw.Expr, ast.Number(1.0))
	if raw.Type.IsNumeric() {
		score, _ = rows.Numbers(raw.Name)
	}
	input, err := weighted(p, rows, score)
	if err != nil {
		return 0, err
	}
	areas, err := AreasUnder(s, Curve(input, numBins.In(p)))
	return map[string]float64{"areaUnderROC": areas.ROC, "areaUnderPR": areas.PR}[binaryMetric.In(p)], cmp.Or(err, checkWeight(p, rows, areas.Weight))
}

// picking is the kernel of the number that a vector has for a class.
type picking struct{ Features ml.Features }

func (k *picking) Compute(args []*vector.Vector, out *vector.Vector) error {
	picked := vector.Values[float64](out)
	for row, class := range vector.Values[float64](args[1])[:out.Len()] {
		v, err := k.Features.At(args[0], row)
		if err != nil {
			return err
		}
		if picked[row] = math.NaN(); class >= 0 && class < float64(v.Size) && class == math.Trunc(class) {
			picked[row] = v.At(int(class))
		}
		if math.IsNaN(picked[row]) {
			return ml.Found(k.Features.Owner, v.String(), k.Features.Column, fmt.Sprintf("It needs a number for the class %s.", ml.Double(class)))
		}
	}
	return nil
}
