package evaluation

import (
	"math"
	"slices"
	"strings"

	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/ml"
	"github.com/virga/virga/internal/ml/linalg"
)

var (
	rankingMetric = metrics("meanAveragePrecision", "meanAveragePrecisionAtK", "precisionAtK", "ndcgAtK", "recallAtK")
	depth         = ml.Param[int]{Name: "k", Default: 10, Check: ml.AtLeast(1)}
)

func rankingEvaluator() *ml.Class {
	return evaluator("Ranking", evaluateRanking, ml.PredictionCol, ml.LabelCol, rankingMetric, depth)
}

func evaluateRanking(s ml.Session, p ml.Params, rows *ml.Frame) (float64, error) {
	lists, err := listsOf(p, rows)
	if err != nil {
		return 0, err
	}
	kernel := ranking{rankingMetric.In(p), depth.In(p)}
	if !strings.HasSuffix(kernel.Metric, "AtK") {
		kernel.Depth = math.MaxInt
	}
	return meanOf(s, p, rows, ml.Apply(kernel, types.Double, lists...))
}

// ranking is the kernel of how good each list of predictions is, down to a depth.
type ranking struct {
	Metric string
	Depth  int
}

func (k ranking) Compute(args []*vector.Vector, out *vector.Vector) error {
	var relevant []float64
	for row := range out.Len() {
		relevant = append(relevant[:0], linalg.Elements[float64](args[1], row)...)
		slices.Sort(relevant)
		vector.Values[float64](out)[row] = k.score(linalg.Elements[float64](args[0], row), slices.Compact(relevant))
	}
	return nil
}

func (k ranking) score(predictions, relevant []float64) float64 {
	gainAt := func(place int) float64 { return 1 / math.Log(float64(place+2)) }
	var hits, precisions, gain, bestGain float64
	for place, prediction := range predictions[:min(len(predictions), k.Depth)] {
		if _, isHit := slices.BinarySearch(relevant, prediction); isHit {
			hits++
			precisions, gain = precisions+hits/float64(place+1), gain+gainAt(place)
		}
	}
	switch reachable := min(len(relevant), k.Depth); k.Metric {
	case "precisionAtK":
		return hits / float64(k.Depth)
	case "recallAtK":
		return ratio(hits, float64(len(relevant)))
	case "ndcgAtK":
		for place := range reachable {
			bestGain += gainAt(place)
		}
		return ratio(gain, bestGain)
	default:
		return ratio(precisions, float64(reachable))
	}
}
