package evaluation

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/ml"
	"github.com/virga/virga/internal/ml/linalg"
)

const cosine = "cosine"

// The limits of the clusters, and of the numbers in all their sums, which each core holds.
const maxClusters, maxSums = 1 << 16, 1 << 25

var distanceMeasure = ml.Param[string]{Name: "distanceMeasure", Default: "squaredEuclidean", Check: ml.OneOf("squaredEuclidean", cosine)}

func clusteringEvaluator() *ml.Class {
	return evaluator("Clustering", evaluateClustering, ml.PredictionCol, ml.FeaturesCol, ml.WeightCol, metrics("silhouette"), distanceMeasure)
}

// evaluateClustering needs no pairs of points: for both measures, a point's mean distance from a cluster follows from that cluster's sums.
func evaluateClustering(s ml.Session, p ml.Params, rows *ml.Frame) (float64, error) {
	features, featuresErr := rows.VectorsOrArrays(ml.FeaturesCol.In(p))
	prediction, predictionErr := rows.Numbers(ml.PredictionCol.In(p))
	weight, err := rows.Weights(p)
	if err := cmp.Or(featuresErr, predictionErr, err); err != nil {
		return 0, err
	}
	c := &clusters{Features: rows.FiniteFeatures(features).UpTo(maxSums), ByAngle: distanceMeasure.In(p) == cosine}
	if err := s.Fold(rows.Select(features.Expr, prediction, weight), c); err != nil {
		return 0, err
	}
	if len(c.All) < 2 {
		return 0, cmp.Or(checkWeight(p, rows, float64(len(c.All))), ml.InvalidData.New("%s needs at least two clusters, and the column `%s` has one.", rows.Owner, ml.PredictionCol.In(p)))
	}
	return meanOf(s, p, rows, ml.Apply(c, types.Double, features.Expr, prediction, weight))
}

// clusters is the fold of features, predictions and weights, and then the kernel of their silhouettes.
type clusters struct {
	Features ml.Features
	ByAngle  bool
	All      []cluster // in order of label
}

// cluster sums its points, or their directions, and their squared lengths, by weight.
type cluster struct {
	Label, Weight, Squares float64
	Sum                    []float64
}

func (c *clusters) labelled(label float64) (*cluster, error) {
	at, ok := slices.BinarySearchFunc(c.All, label, func(own cluster, label float64) int { return cmp.Compare(own.Label, label) })
	if !ok {
		if count := len(c.All) + 1; count > maxClusters || count*c.Features.Size > maxSums {
			return nil, ml.InvalidData.New("%s found more than %d clusters, which is its limit for vectors of the size %d.", c.Features.Owner, len(c.All), c.Features.Size)
		}
		c.All = slices.Insert(c.All, at, cluster{Label: label, Sum: make([]float64, c.Features.Size)})
	}
	return &c.All[at], nil
}

// pointAt returns a row's vector, its squared length, and what it is multiplied by.
func (c *clusters) pointAt(column *vector.Vector, row int) (v linalg.Vector, square, scale float64, err error) {
	if v, err = c.Features.Alike(column, row); err != nil {
		return v, 0, 0, err
	}
	if square = floats.Dot(v.Values, v.Values); !c.ByAngle {
		return v, square, 1, nil
	}
	if square == 0 {
		err = ml.Found(c.Features.Owner, "a vector of zeros", c.Features.Column, "It has no direction, and so no cosine distance.")
	}
	return v, square, 1 / math.Sqrt(square), err
}

func (c *clusters) Add(columns []*vector.Vector, rows int) error {
	for row, weight := range vector.Values[float64](columns[2])[:rows] {
		v, square, scale, err := c.pointAt(columns[0], row)
		if err != nil {
			return err
		}
		if weight == 0 {
			continue
		}
		own, err := c.labelled(vector.Values[float64](columns[1])[row])
		if err != nil {
			return err
		}
		own.Weight, own.Squares = own.Weight+weight, own.Squares+weight*square
		for i, value := range v.Stored() {
			own.Sum[i] += weight * scale * value
		}
	}
	return nil
}

func (c *clusters) Merge(fold ml.Fold) error {
	if err := c.Features.Merge(fold.(*clusters).Features); err != nil {
		return err
	}
	for _, other := range fold.(*clusters).All {
		own, err := c.labelled(other.Label)
		if err != nil {
			return err
		}
		own.Weight, own.Squares = own.Weight+other.Weight, own.Squares+other.Squares
		floats.Add(own.Sum, other.Sum)
	}
	return nil
}

func (c *clusters) Compute(args []*vector.Vector, out *vector.Vector) error {
	labels, weights := vector.Values[float64](args[1]), vector.Values[float64](args[2])
	for row := range out.Len() {
		v, square, scale, err := c.pointAt(args[0], row)
		if err != nil {
			return err
		}
		within, nearest, isAlone := 0.0, math.Inf(1), true
		for _, other := range c.All {
			product := linalg.Dot(v, other.Sum) * scale / other.Weight
			distance := square + other.Squares/other.Weight - 2*product
			if c.ByAngle {
				distance = 1 - product
			}
			if other.Label != labels[row] {
				nearest = min(nearest, distance)
			} else if other.Weight != weights[row] { // Its distance from itself does not count.
				within, isAlone = distance*other.Weight/(other.Weight-weights[row]), false
			}
		}
		if vector.Values[float64](out)[row] = 0; !isAlone {
			vector.Values[float64](out)[row] = ratio(nearest-within, max(nearest, within))
		}
	}
	return nil
}
