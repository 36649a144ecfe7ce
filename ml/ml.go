// Package ml is machine learning on DataFrames, with the stages of Spark's MLlib.
//
//	model, err := ml.Fit(ctx, ml.Pipeline{
//		ml.VectorAssembler{InputCols: []string{"years", "tickets"}, OutputCol: "features"},
//		ml.LogisticRegression{RegParam: 0.05},
//	}, train)
//	...
//	area, err := ml.Evaluate(ctx, ml.BinaryClassificationEvaluator{}, model.Transform(test))
//
// A stage is a struct whose fields are the params of Spark's class of that name. A field that has its zero value leaves
// the param at Spark's default. Where zero is a value that the default is not, the field is a pointer, as in WithStd: new(false).
// The columns of a predictor or an evaluator are by default features, label, prediction, rawPrediction and probability.
package ml

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/virga/virga"
	"github.com/virga/virga/internal/ml/wire"
	pb "github.com/virga/virga/sparkpb"
)

// Stage is one of this package's transformers or estimators, a [Pipeline], or a [*Model].
type Stage interface {
	class() (name string, kind kind)
}

const (
	estimator   = pb.MlOperator_OPERATOR_TYPE_ESTIMATOR
	transformer = pb.MlOperator_OPERATOR_TYPE_TRANSFORMER
	fitted      = pb.MlOperator_OPERATOR_TYPE_MODEL
)

type kind = pb.MlOperator_OperatorType

// Pipeline is stages that each take the rows that those before it give.
type Pipeline []Stage

func (Pipeline) class() (string, kind) { return "Pipeline", estimator }

// Fit returns the model that an estimator learns from some rows. A transformer or a model has nothing to learn, and gives a model that does as it does.
func Fit(ctx context.Context, stage Stage, rows virga.DataFrame) (*Model, error) {
	session, input, err := open(rows)
	if err != nil {
		return nil, err
	}
	switch stage := stage.(type) {
	case nil:
		return nil, errors.New("the stage is nil")
	case *Model:
		return stage, stage.check(session)
	case Pipeline:
		return stage.fit(ctx, session, rows)
	}
	name, kind := stage.class()
	operator, params, err := operatorOf(name, kind, stage)
	if err != nil {
		return nil, err
	}
	if kind == transformer {
		return &Model{session: session, name: name, uid: operator.Uid, params: params}, nil
	}
	fit := &pb.MlCommand_Fit{Estimator: operator, Params: params, Dataset: input}
	result, err := run(ctx, session, &pb.MlCommand{Command: &pb.MlCommand_Fit_{Fit: fit}})
	if err != nil {
		return nil, err
	}
	return modelOf(session, modelName(name), operator.Uid, result), nil
}

// modelName returns the class of an estimator's model.
func modelName(estimator string) string {
	return strings.NewReplacer("Classifier", "Classification", "Regressor", "Regression").Replace(estimator) + "Model"
}

func (p Pipeline) fit(ctx context.Context, session *virga.Session, rows virga.DataFrame) (*Model, error) {
	m := &Model{session: session, name: pipelineModel, uid: wire.NewUID(pipelineModel)}
	for _, stage := range p {
		model, err := Fit(ctx, stage, rows)
		if err != nil {
			return nil, err
		}
		m.stages, rows = append(m.stages, model), model.Transform(rows)
	}
	return m, nil
}

// Evaluator measures how good some predictions are.
type Evaluator interface {
	metric() (class string, isLargerBetter bool)
}

// Evaluate returns an evaluator's metric of the rows that a model has transformed.
func Evaluate(ctx context.Context, evaluator Evaluator, rows virga.DataFrame) (float64, error) {
	if evaluator == nil {
		return 0, errors.New("the evaluator is nil")
	}
	name, _ := evaluator.metric()
	session, input, openErr := open(rows)
	operator, params, err := operatorOf(name, pb.MlOperator_OPERATOR_TYPE_EVALUATOR, evaluator)
	if err := cmp.Or(openErr, err); err != nil {
		return 0, err
	}
	evaluate := &pb.MlCommand_Evaluate{Evaluator: operator, Params: params, Dataset: input}
	result, err := run(ctx, session, &pb.MlCommand{Command: &pb.MlCommand_Evaluate_{Evaluate: evaluate}})
	return result.GetParam().GetDouble(), err
}
