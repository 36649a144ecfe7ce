package ml

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/virga/virga"
	"github.com/virga/virga/internal/ml/wire"
	pb "github.com/virga/virga/sparkpb"
)

const pipelineModel = "PipelineModel"

var errOtherSession = errors.New("the model and the DataFrame belong to different sessions; save the model, and load it in the other")

// Model is a stage that is ready to transform rows. It never changes, and is safe for concurrent use.
// Its session keeps what it has learned for as long as it, or a DataFrame that it made, is reachable.
type Model struct {
	session   *virga.Session
	name, uid string
	params    *pb.MlParams
	ref       *pb.ObjectRef // nil if it has learned nothing
	stages    []*Model      // of a pipeline
}

func (m *Model) class() (string, kind) { return m.name, fitted }

func modelOf(session *virga.Session, name, uid string, result *pb.MlCommandResult) *Model {
	info := result.GetOperatorInfo()
	m := &Model{session: session, name: name, uid: uid, params: info.GetParams(), ref: info.GetObjRef()}
	if m.ref != nil {
		runtime.AddCleanup(m.ref, func(id string) { go release(session, id) }, m.ref.Id)
	}
	return m
}

// release gives up quietly: the session may be closed, and has then dropped the model itself.
func release(session *virga.Session, id string) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	_, _ = run(ctx, session, &pb.MlCommand{Command: &pb.MlCommand_Delete_{Delete: &pb.MlCommand_Delete{ObjRefs: []*pb.ObjectRef{{Id: id}}}}})
}

func (m *Model) check(session *virga.Session) error {
	switch {
	case m == nil || m.session == nil:
		return errors.New("the model was neither fitted nor loaded")
	case m.session != session:
		return errOtherSession
	}
	return nil
}

func (m *Model) operator() *pb.MlOperator {
	return &pb.MlOperator{Name: wire.Package + m.name, Uid: m.uid, Type: transformer}
}

// Stages returns the models of a fitted [Pipeline], one for each of its stages. Another model has none.
func (m *Model) Stages() []*Model { return slices.Clone(m.stages) }

// Transform returns the rows with the columns that the model adds.
func (m *Model) Transform(rows virga.DataFrame) virga.DataFrame {
	session, input, err := open(rows)
	if err := cmp.Or(err, m.check(session)); err != nil {
		return frameOf(session, nil, err)
	}
	if m.name == pipelineModel {
		for _, stage := range m.stages {
			rows = stage.Transform(rows)
		}
		return rows
	}
	transform := &pb.MlRelation_Transform{Input: input, Params: m.params, Operator: &pb.MlRelation_Transform_ObjRef{ObjRef: m.ref}}
	if m.ref == nil {
		transform.Operator = &pb.MlRelation_Transform_Transformer{Transformer: m.operator()}
	}
	return frameOf(session, &pb.MlRelation{MlType: &pb.MlRelation_Transform_{Transform: transform}}, nil)
}

func (m *Model) fetch(attribute string, args []any) (*pb.Fetch, error) {
	if m.ref == nil {
		return nil, fmt.Errorf("a %s has no attribute %s, as it has learned nothing itself", m.name, attribute)
	}
	return fetchOf(m.session, m.ref, attribute, args...)
}

// Get returns an attribute, or the result of a method, by its name in Spark. That of a summary follows a dot:
//
//	weights, err := model.Get[ml.Vector](ctx, "coefficients")
//	area, err := model.Get[float64](ctx, "summary.areaUnderROC")
//	class, err := model.Get[float64](ctx, "predict", ml.Dense(2.5, 1))
func (m *Model) Get[T any](ctx context.Context, attribute string, args ...any) (value T, _ error) {
	fetch, err := m.fetch(attribute, args)
	if err != nil {
		return value, err
	}
	result, err := run(ctx, m.session, &pb.MlCommand{Command: &pb.MlCommand_Fetch{Fetch: fetch}})
	if err != nil {
		return value, err
	}
	if got, err := wire.Value(result.GetParam()); err != nil || !wire.Convert(got, &value) {
		return value, fmt.Errorf("the attribute %s of %s is no %T", attribute, m.name, value)
	}
	return value, nil
}

// Table is [Model.Get] for what is a DataFrame, such as "summary.roc", or "recommendForAllUsers" with a count.
func (m *Model) Table(attribute string, args ...any) virga.DataFrame {
	fetch, err := m.fetch(attribute, args)
	return frameOf(m.session, &pb.MlRelation{MlType: &pb.MlRelation_Fetch{Fetch: fetch}}, err)
}
