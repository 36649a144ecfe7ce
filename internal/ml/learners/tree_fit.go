package learners

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/ml"
	"github.com/virga/virga/internal/ml/dataset"
	"github.com/virga/virga/internal/ml/tree"
	"github.com/virga/virga/internal/sql/ast"
)

// maxTrees is how many trees a model may have.
const maxTrees = 1 << 16

var (
	leafCol                  = ml.Param[string]{Name: "leafCol"}
	varianceCol              = ml.Param[string]{Name: "varianceCol", Optional: true}
	maxDepth                 = ml.Param[int]{Name: "maxDepth", Default: 5, Check: ml.Between(0, 30)}
	maxBins                  = ml.Param[int]{Name: "maxBins", Default: 32, Check: ml.Between(2, tree.MaxBins)}
	minInstancesPerNode      = ml.Param[int]{Name: "minInstancesPerNode", Default: 1, Check: ml.AtLeast(1)}
	minWeightFractionPerNode = ml.Param[float64]{Name: "minWeightFractionPerNode", Check: ml.Must("at least 0 and below 0.5", func(x float64) bool { return x >= 0 && x < 0.5 })}
	minInfoGain              = amount("minInfoGain", 0)
	maxMemoryInMB            = ml.Param[int]{Name: "maxMemoryInMB", Default: 256, Check: ml.Between(0, math.MaxInt32)}
	// This tunes what Spark keeps between jobs, and changes no result.
	cacheNodeIds = ml.Param[bool]{Name: "cacheNodeIds"}

	subsamplingRate = fraction("subsamplingRate", 1)
	numTrees        = ml.Param[int]{Name: "numTrees", Default: 20, Check: ml.Between(1, maxTrees)}
	bootstrap       = ml.Param[bool]{Name: "bootstrap", Default: true}

	boostingMaxIter        = ml.Param[int]{Name: "maxIter", Default: 20, Check: ml.Between(1, maxTrees)}
	stepSize               = fraction("stepSize", 0.1)
	validationTol          = amount("validationTol", 0.01)
	validationIndicatorCol = ml.Param[string]{Name: "validationIndicatorCol", Optional: true}
	regressionLoss         = choiceOf("lossType", string(tree.Squared), string(tree.Absolute))
)

func fraction(name string, otherwise float64) ml.Param[float64] {
	return ml.Param[float64]{Name: name, Default: otherwise, Check: ml.Must("above 0 and at most 1", func(x float64) bool { return x > 0 && x <= 1 })}
}

func subsetStrategy(otherwise string) choice {
	const wanted = "auto, all, onethird, sqrt, log2, a count, or a fraction above 0 and at most 1"
	return choice{ml.Param[string]{Name: "featureSubsetStrategy", Default: otherwise, Check: ml.Must(wanted, func(strategy string) bool {
		return strings.EqualFold(strategy, "auto") || featuresPerNode(strings.ToLower(strategy), 1) > 0
	})}}
}

// featuresPerNode returns 0 for what is no strategy.
func featuresPerNode(strategy string, features int) int {
	n := float64(features)
	count, isNamed := map[string]float64{"all": n, "onethird": n / 3, "sqrt": math.Sqrt(n), "log2": max(math.Log2(n), 1)}[strategy]
	if whole, err := strconv.Atoi(strategy); err == nil {
		return min(max(whole, 0), features)
	} else if share, _ := strconv.ParseFloat(strategy, 64); !isNamed && share > 0 && share <= 1 {
		count = share * n
	}
	return int(math.Ceil(count))
}

// The ways to put trees together.
const (
	single  = "DecisionTree"
	forest  = "RandomForest"
	boosted = "GBT"
)

// treeKind is one of the six estimators of trees.
type treeKind struct {
	ensemble               string
	isClassifier           bool
	seed                   ml.Param[int64]
	impurity, subset, loss choice
	// member is the class of an ensemble's trees.
	member *ml.Class
}

// votes reports whether the trees themselves are classifiers.
func (k *treeKind) votes() bool { return k.isClassifier && k.ensemble != boosted }

func treeClasses() []*ml.Class {
	regressor, classifier := treeClass(single, false, nil), treeClass(single, true, nil)
	return []*ml.Class{
		regressor, treeClass(forest, false, regressor.Model), treeClass(boosted, false, regressor.Model),
		classifier, treeClass(forest, true, classifier.Model), treeClass(boosted, true, regressor.Model),
	}
}

func treeClass(ensemble string, isClassifier bool, member *ml.Class) *ml.Class {
	k := &treeKind{ensemble: ensemble, isClassifier: isClassifier, impurity: choiceOf("impurity", "variance"), subset: subsetStrategy("all"), loss: regressionLoss, member: member}
	name, model, params := "regression."+ensemble+"Regressor", "regression."+ensemble+"RegressionModel", slices.Clone(predictorParams)
	if isClassifier {
		name, model, params = "classification."+ensemble+"Classifier", "classification."+ensemble+"ClassificationModel", append(params, classifierParams...)
		k.loss = choiceOf("lossType", string(tree.Logistic))
	}
	if k.seed = seedOf(name); k.votes() {
		k.impurity = choiceOf("impurity", "gini", "entropy")
	}
	switch {
	case ensemble == forest:
		k.subset = subsetStrategy("auto")
		params = append(params, k.subset, subsamplingRate, numTrees, bootstrap)
	case ensemble == boosted:
		params = append(params, k.subset, subsamplingRate, k.loss, boostingMaxIter, stepSize, validationTol, validationIndicatorCol)
	case !isClassifier:
		params = append(params, varianceCol)
	}
	return estimator(name, model, k.fit, k.load, params, []ml.Declared{
		k.seed, k.impurity, leafCol, maxDepth, maxBins, minInstancesPerNode, minWeightFractionPerNode, minInfoGain, maxMemoryInMB, cacheNodeIds, checkpointInterval,
	})
}

func (k *treeKind) options(p ml.Params, rows *ml.Frame, set *dataset.Set) tree.Options {
	o := tree.Options{
		IsEntropy: k.impurity.In(p) == "entropy", Categories: map[int]int{},
		MaxDepth: maxDepth.In(p), MaxBins: maxBins.In(p), MinRows: minInstancesPerNode.In(p), MinWeightFraction: minWeightFractionPerNode.In(p), MinGain: minInfoGain.In(p),
		MaxMemory: int64(maxMemoryInMB.In(p)) << 20, Trees: 1, Rate: subsamplingRate.In(p), Seed: k.seed.In(p),
	}
	for feature, attribute := range ml.GroupOf(fieldOf(rows, ml.FeaturesCol.In(p))).Attributes {
		if count := attribute.Categories(); count > 0 {
			o.Categories[feature] = count
		}
	}
	strategy := k.subset.In(p)
	if k.ensemble == forest {
		o.Trees, o.Bootstrap = numTrees.In(p), bootstrap.In(p)
	}
	switch {
	case strategy != "auto":
	case o.Trees == 1:
		strategy = "all"
	case k.isClassifier:
		strategy = "sqrt"
	default:
		strategy = "onethird"
	}
	if o.FeaturesPerNode = featuresPerNode(strategy, set.Features); k.ensemble == boosted {
		o.Trees = boostingMaxIter.In(p)
	}
	return o
}

func (k *treeKind) fit(s ml.Session, p ml.Params, rows *ml.Frame) (ml.Model, error) {
	if k.ensemble == boosted {
		return k.boost(s, p, rows)
	}
	set, err := readLabelled(s, p, rows)
	if err != nil {
		return nil, err
	}
	defer set.Close()
	o := k.options(p, rows, set)
	if k.isClassifier {
		const mostWithoutMetadata = 100 // More are taken for a mistake, as in Spark.
		if o.Classes, err = classesOf(p, rows, set, mostWithoutMetadata); err != nil {
			return nil, err
		}
		if err := checkThresholds(p, o.Classes); err != nil {
			return nil, err
		}
	}
	m := treeModel{kind: k, weights: slices.Repeat([]float64{1}, o.Trees), features: set.Features, classes: o.Classes}
	if m.trees, err = tree.Forest(s.Context, set, o); m.isSummarized() {
		m.summary = &classificationSummary{summary: trainingSummary(m, p, rows, []float64{0}), classes: m.classes}
	}
	return m, err
}

func (k *treeKind) boost(s ml.Session, p ml.Params, rows *ml.Frame) (_ ml.Model, err error) {
	m, b := treeModel{kind: k}, tree.Boosting{Loss: tree.Loss(k.loss.In(p)), StepSize: stepSize.In(p), Tol: validationTol.In(p)}
	if k.isClassifier {
		m.classes = 2
	}
	columns, err := labelled(p, rows)
	if err = cmp.Or(err, checkThresholds(p, m.classes)); err != nil {
		return nil, err
	}
	if name := validationIndicatorCol.In(p); name != "" {
		isHeldBack, err := rows.Typed(name, "booleans", func(t types.Type) bool { return t.Kind == types.KindBoolean })
		if err != nil {
			return nil, err
		}
		isHeldBack.Expr = rows.NotNull(isHeldBack)
		heldBack := *rows
		heldBack.Owner = "The validation of " + rows.Owner
		heldBack.Keep(isHeldBack.Expr)
		rows.Keep(ast.Apply("not", isHeldBack.Expr))
		if b.Validation, err = k.readBoosted(s, &heldBack, columns); err != nil {
			return nil, err
		}
		defer b.Validation.Close()
		columns.Size = b.Validation.Features
	}
	set, err := k.readBoosted(s, rows, columns)
	if err != nil {
		return nil, err
	}
	defer set.Close()
	m.features = set.Features
	m.trees, m.weights, err = tree.Boost(s.Context, set, k.options(p, rows, set), b)
	return m, err
}

// readBoosted returns rows that the caller closes. A classifier's labels must be 0 or 1.
func (k *treeKind) readBoosted(s ml.Session, rows *ml.Frame, columns dataset.Columns) (*dataset.Set, error) {
	set, err := dataset.Read(s, rows, columns)
	if err == nil && k.isClassifier {
		if _, err = set.Classes(2); err != nil {
			set.Close()
		}
	}
	return set, err
}
