package learners

import (
	"cmp"
	"fmt"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/virga/virga/internal/ml"
	"github.com/virga/virga/internal/ml/linalg"
	"github.com/virga/virga/internal/ml/tree"
	"github.com/virga/virga/internal/sql/ast"
)

type treeModel struct {
	kind              *treeKind
	trees             []tree.Tree
	weights           []float64
	features, classes int
	summary           ml.Object
}

func (m treeModel) isSummarized() bool { return m.kind.ensemble == forest && m.kind.isClassifier }

// weightedSum is that of the trees' predictions, over a divisor.
type weightedSum struct {
	Trees   []tree.Tree
	Weights []float64
	Divisor float64
}

func (w weightedSum) Score(row linalg.Vector, out []float64) error {
	sum := 0.0
	for i, t := range w.Trees {
		sum += w.Weights[i] * t.LeafOf(row).Prediction
	}
	out[0] = sum / w.Divisor
	return nil
}

// votes adds up the weight of each class in the trees' leaves, or its share of each leaf.
type votes struct {
	Trees    []tree.Tree
	InShares bool
}

func (v votes) Score(row linalg.Vector, out []float64) error {
	clear(out)
	for _, t := range v.Trees {
		weights, total := t.LeafOf(row).Stats, 1.0
		if v.InShares {
			total = cmp.Or(floats.Sum(weights), 1)
		}
		for class, weight := range weights {
			out[class] += weight / total
		}
	}
	return nil
}

type leaves struct{ Trees []tree.Tree }

func (l leaves) Score(row linalg.Vector, out []float64) error {
	for i, t := range l.Trees {
		out[i] = float64(t.LeafOf(row).Leaf)
	}
	return nil
}

type leafVariance struct{ Tree tree.Tree }

func (l leafVariance) Score(row linalg.Vector, out []float64) error {
	out[0] = tree.Variance(l.Tree.LeafOf(row).Stats)
	return nil
}

func (m treeModel) predictor(p ml.Params) predictor {
	var outputs []*output
	sum := weightedSum{m.trees, m.weights, 1}
	if m.kind.ensemble == forest {
		sum.Divisor = float64(len(m.trees))
	}
	switch {
	case m.kind.votes():
		outputs = classifierOutputs(p, m.classes, votes{m.trees, m.kind.ensemble == forest}, shares{})
	case m.kind.isClassifier:
		outputs = classifierOutputs(p, m.classes, opposed{sum}, sigmoid{2})
	default:
		outputs = []*output{numericOutput(ml.PredictionCol.In(p), "predict", sum), numericOutput(varianceCol.In(p), "", leafVariance{m.trees[0]})}
	}
	leaf := &output{column: leafCol.In(p), method: "predictLeaf", formula: leaves{m.trees}, metadata: nominal(m.trees[0].Leaves())}
	if m.kind.ensemble != single {
		group := ml.Group{Size: len(m.trees)}
		for _, t := range m.trees {
			group.Attributes = append(group.Attributes, ml.Attribute{Kind: ml.Nominal, Count: t.Leaves()})
		}
		leaf.size, leaf.metadata = group.Size, group.Metadata()
	}
	return predictor{m.features, append(outputs, leaf)}
}

func (m treeModel) Transform(p ml.Params, rows *ml.Frame) error {
	return cmp.Or(checkThresholds(p, m.classes), m.predictor(p).transform(p, rows))
}

func (m treeModel) Attribute(c ml.Call) (any, error) {
	switch k := m.kind; {
	case c.Name == "featureImportances":
		return tree.Importances(m.trees, m.features, k.votes(), k.ensemble != boosted), nil
	case c.Name == "toDebugString":
		return m.describe(c.Params), nil
	case c.Name == "trees" && k.ensemble != single:
		return m.members(c.Params), nil
	case c.Name == "evaluateEachIteration" && k.ensemble == boosted:
		return m.lossCurve(c)
	case c.Name == "summary" && m.isSummarized():
		return keptSummary(c, m.summary)
	case c.Name == "evaluate" && m.isSummarized():
		return evaluateClassifier(c, m, m.classes)
	}
	nodes := 0
	for _, t := range m.trees {
		nodes += len(t)
	}
	values := map[string]any{"getNumTrees": len(m.trees), "treeWeights": m.weights, "totalNumNodes": nodes}
	if m.kind.ensemble == single {
		values = map[string]any{"depth": m.trees[0].Depth(), "numNodes": nodes}
	}
	if values["toString"], values["hasSummary"] = m.title(c.Params), m.summary != nil; m.kind.isClassifier {
		values["numClasses"] = m.classes
	}
	return m.predictor(c.Params).attribute(c, values)
}

func (m treeModel) title(p ml.Params) string {
	uid, size, classes := "uid="+p.UID, fmt.Sprint("numTrees=", len(m.trees)), ""
	if m.kind.ensemble == single {
		size = fmt.Sprintf("depth=%d, numNodes=%d", m.trees[0].Depth(), len(m.trees[0]))
	}
	if m.kind.isClassifier {
		if classes = fmt.Sprintf("numClasses=%d, ", m.classes); m.kind.ensemble == boosted {
			uid = "uid = " + p.UID // So Spark writes it.
		}
	}
	return fmt.Sprintf("%s: %s, %s, %snumFeatures=%d", p.Owner(), uid, size, classes, m.features)
}

func (m treeModel) describe(p ml.Params) string {
	var text strings.Builder
	text.WriteString(m.title(p) + "\n")
	for i, t := range m.trees {
		indent := 2
		if m.kind.ensemble != single {
			fmt.Fprintf(&text, "  Tree %d (weight %s):\n", i, ml.Double(m.weights[i]))
			indent = 4
		}
		t.Describe(&text, indent)
	}
	return text.String()
}

// members returns the trees of an ensemble as models of their own.
func (m treeModel) members(p ml.Params) (stages []*ml.Stage) {
	member := treeModel{kind: &treeKind{ensemble: single, isClassifier: m.kind.votes()}, weights: []float64{1}, features: m.features}
	if m.kind.votes() {
		member.classes = m.classes
	}
	for i := range m.trees {
		member.trees = m.trees[i : i+1]
		stages = append(stages, m.kind.member.Holding(member, p))
		stages[i].Params.UID = fmt.Sprint(p.UID, "_tree", i)
	}
	return stages
}

func (m treeModel) lossCurve(c ml.Call) (any, error) {
	var input ast.Relation
	loss := string(tree.Logistic)
	args := []any{&input, &loss}
	if m.kind.isClassifier {
		args = args[:1]
	}
	if err := c.Scan(args...); err != nil {
		return nil, err
	}
	if wanted := m.kind.loss.Check(loss); wanted != "" {
		return nil, ml.InvalidParam.New("The loss of evaluateEachIteration must be %s, and not %.100s.", wanted, loss)
	}
	rows, err := c.Session.Frame(c.Params.Owner(), input)
	if err != nil {
		return nil, err
	}
	columns, err := labelled(c.Params, rows)
	if err != nil {
		return nil, err
	}
	columns.Size = m.features
	set, err := m.kind.readBoosted(c.Session, rows, columns)
	if err != nil {
		return nil, err
	}
	defer set.Close()
	return tree.LossCurve(c.Session.Context, set, m.trees, m.weights, tree.Loss(strings.ToLower(loss)))
}
