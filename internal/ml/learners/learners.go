// Package learners has Spark's classes for classification, regression, clustering and recommendation.
// It reads their params and columns, and leaves the fitting to the packages beside it.
package learners

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/ml"
	"github.com/virga/virga/internal/ml/dataset"
	"github.com/virga/virga/internal/ml/linalg"
	"github.com/virga/virga/internal/sql/ast"
)

// Classes returns the package's classes.
func Classes() []*ml.Class {
	return append(treeClasses(), linearRegression(), logisticRegression(), naiveBayes(), kMeans(), alternatingLeastSquares())
}

// estimator returns a class, whose model has the same params.
func estimator(name, model string, fit func(ml.Session, ml.Params, *ml.Frame) (ml.Model, error), load func(*ml.Reader) (ml.Model, error), params ...[]ml.Declared) *ml.Class {
	all := slices.Concat(params...)
	return &ml.Class{Name: name, Params: all, Fit: fit, Model: &ml.Class{Name: model, Params: all, Load: load}}
}

// The params that several learners have.
var (
	predictorParams  = []ml.Declared{ml.FeaturesCol, ml.LabelCol, ml.WeightCol, ml.PredictionCol}
	classifierParams = []ml.Declared{ml.RawPredictionCol, ml.ProbabilityCol, thresholds}

	// These tune what Spark keeps, and change no result.
	checkpointInterval = ml.Param[int]{Name: "checkpointInterval", Default: 10, Check: ml.Must("-1, or at least 1", func(n int) bool { return n == -1 || n >= 1 })}
	maxBlockSizeInMB   = ml.Param[float64]{Name: "maxBlockSizeInMB", Check: ml.AtLeast(0.0)}
)

func maxIterOf(iterations int) ml.Param[int] {
	return ml.Param[int]{Name: "maxIter", Default: iterations, Check: ml.AtLeast(0)}
}

// amount declares a param that is a finite number from 0 up.
func amount(name string, otherwise float64) ml.Param[float64] {
	return ml.Param[float64]{Name: name, Default: otherwise, Check: ml.Must("a finite number of at least 0", func(x float64) bool { return x >= 0 && dataset.IsFinite(x) })}
}

// seedOf declares the seed of a class. As in Spark, the default is the JVM's hash of the class's name.
func seedOf(class string) ml.Param[int64] {
	var hash int32
	for _, letter := range ml.Package + class {
		hash = 31*hash + letter
	}
	return ml.Param[int64]{Name: "seed", Default: int64(hash)}
}

// choice is a param of one of some words, in any case.
type choice struct{ ml.Param[string] }

// choiceOf declares one whose default is the first word.
func choiceOf(name string, words ...string) choice {
	check := ml.OneOf(words...)
	return choice{ml.Param[string]{Name: name, Default: words[0], Check: func(value string) string { return check(strings.ToLower(value)) }}}
}

func (c choice) In(p ml.Params) string { return strings.ToLower(c.Param.In(p)) }

// within returns a column of numbers as doubles, but fails for NULL and for one that is larger in size than a limit.
func within(rows *ml.Frame, name string, limit float64, advice string) (ast.Expr, error) {
	c, err := rows.Doubles(name)
	return rows.Refusing(c, types.Double, &ast.Between{Arg: c.Expr, Low: ast.Number(-limit), High: ast.Number(limit)}, advice), err
}

// weightOf returns the column weightCol, or nil.
func weightOf(p ml.Params, rows *ml.Frame) (ast.Expr, error) {
	if ml.WeightCol.In(p) == "" {
		return nil, nil
	}
	return rows.Weights(p)
}

// labelled finds the columns that a predictor is fitted to.
func labelled(p ml.Params, rows *ml.Frame) (dataset.Columns, error) {
	features, featuresErr := rows.Vectors(ml.FeaturesCol.In(p))
	label, labelErr := within(rows, ml.LabelCol.In(p), math.MaxFloat64, "A label must be a finite number.")
	weight, err := weightOf(p, rows)
	return dataset.Columns{Features: features, Size: ml.AnySize, Label: label, Weight: weight}, cmp.Or(featuresErr, labelErr, err)
}

// readLabelled returns the rows that a predictor is fitted to, which the caller closes.
func readLabelled(s ml.Session, p ml.Params, rows *ml.Frame) (*dataset.Set, error) {
	columns, err := labelled(p, rows)
	if err != nil {
		return nil, err
	}
	return dataset.Read(s, rows, columns)
}

// fieldOf returns that of a column which has been found before.
func fieldOf(rows *ml.Frame, name string) types.Field {
	c, _ := rows.Column(name)
	return c.Field
}

// maxCells bounds the matrices of a saved model, which may be sparse there.
const maxCells = 1 << 27

// byRows returns the matrix of some rows, in the form that Spark finds smallest.
func byRows(rows int, values []float64) linalg.Matrix {
	dense := linalg.Matrix{Rows: rows, Columns: len(values) / rows, Values: values, ByRows: true}
	sparse := linalg.Matrix{Rows: rows, Columns: dense.Columns, Starts: []int32{0}, Indices: []int32{}, ByRows: rows < dense.Columns}
	lines, length := min(rows, dense.Columns), max(rows, dense.Columns)
	for line := range lines {
		for i := range length {
			row, column := i, line
			if sparse.ByRows {
				row, column = line, i
			}
			if value := values[row*dense.Columns+column]; value != 0 {
				sparse.Indices, sparse.Values = append(sparse.Indices, int32(i)), append(sparse.Values, value)
			}
		}
		sparse.Starts = append(sparse.Starts, int32(len(sparse.Values)))
	}
	const twoArrayHeaders = 24
	if 8*len(values) <= 12*len(sparse.Values)+4*len(sparse.Starts)+twoArrayHeaders {
		return dense
	}
	return sparse
}

// checkShape fails unless a saved matrix has a shape that is neither empty nor huge.
func checkShape(name string, m linalg.Matrix, rows, columns int) error {
	if m.Rows != rows || m.Columns != columns || rows*columns == 0 || rows*columns > maxCells {
		return ml.InvalidModel.New("Its %s is %d by %d, where %d by %d would fit the rest, and the limit is %d entries.", name, m.Rows, m.Columns, rows, columns, maxCells)
	}
	return nil
}
