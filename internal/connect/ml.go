package connect

import (
	"fmt"
	"strings"

	"github.com/google/uuid"

	"github.com/virga/virga/internal/data/sqlerr"
	"github.com/virga/virga/internal/ml"
	"github.com/virga/virga/internal/ml/stages"
	"github.com/virga/virga/internal/ml/wire"
	"github.com/virga/virga/internal/sql/translate"
	pb "github.com/virga/virga/sparkpb"
)

var modelGone = sqlerr.Condition{Name: "CONNECT_ML.CACHE_INVALID", SQLState: "XX000"}

type operatorInfo = pb.MlCommandResult_MlOperatorInfo

func (c call) learner() ml.Session { return ml.Session{Engine: c.Session.Session, Context: c.ctx} }

// learn carries out a command of machine learning.
func (c call) learn(command *pb.MlCommand, respond Responder) error {
	result, err := c.learningResult(command)
	if err != nil {
		return err
	}
	return respond(&pb.ExecutePlanResponse{ResponseType: &pb.ExecutePlanResponse_MlCommandResult{MlCommandResult: result}})
}

func (c call) learningResult(command *pb.MlCommand) (*pb.MlCommandResult, error) {
	switch kind := command.Command.(type) {
	case *pb.MlCommand_Fit_:
		return c.resultOf(c.fit(kind.Fit))
	case *pb.MlCommand_Evaluate_:
		return c.resultOf(c.evaluate(kind.Evaluate))
	case *pb.MlCommand_Fetch:
		return c.resultOf(c.fetch(kind.Fetch, c.translate))
	case *pb.MlCommand_Read_:
		return c.resultOf(c.load(kind.Read))
	case *pb.MlCommand_Write_:
		return &pb.MlCommandResult{}, c.save(kind.Write)
	case *pb.MlCommand_Delete_:
		return c.deleteModels(kind.Delete), nil
	case *pb.MlCommand_CleanCache_:
		ids := c.learnedIDs()
		c.learned.Clear()
		return c.resultOf(len(ids), nil)
	case *pb.MlCommand_GetCacheInfo_:
		return c.resultOf(c.describeModels(), nil)
	case *pb.MlCommand_CreateSummary_: // A model stays in memory with its summary, so there is none to make again.
		_, err := c.model(kind.CreateSummary.ModelRef, nil)
		return &pb.MlCommandResult{}, err
	}
	return nil, translate.Unsupported(command)
}

// resultOf keeps models and summaries in the session, and answers with their ids.
func (c call) resultOf(value any, err error) (*pb.MlCommandResult, error) {
	if err != nil {
		return nil, err
	}
	switch value := value.(type) {
	case *ml.Stage:
		info := &operatorInfo{Type: &pb.MlCommandResult_MlOperatorInfo_Name{Name: ml.Package + value.Class.Name}}
		if value.Model != nil {
			info = infoOf(c.keepLearned(value))
		}
		info.Uid = &value.Params.UID
		info.Params, err = wire.ParamsMessage(value.Params.Set())
		return resultWith(info), err
	case []*ml.Stage:
		var ids []string
		for _, model := range value {
			ids = append(ids, c.keepLearned(model))
		}
		return resultWith(infoOf(ids...)), nil
	case ml.Object:
		return &pb.MlCommandResult{ResultType: &pb.MlCommandResult_Summary{Summary: c.keepLearned(value)}}, nil
	}
	literal, err := wire.Literal(value)
	return &pb.MlCommandResult{ResultType: &pb.MlCommandResult_Param{Param: literal}}, err
}

func infoOf(ids ...string) *operatorInfo {
	return &operatorInfo{Type: &pb.MlCommandResult_MlOperatorInfo_ObjRef{ObjRef: &pb.ObjectRef{Id: strings.Join(ids, ",")}}}
}

func resultWith(info *operatorInfo) *pb.MlCommandResult {
	return &pb.MlCommandResult{ResultType: &pb.MlCommandResult_OperatorInfo{OperatorInfo: info}}
}

func (s *Session) keepLearned(object ml.Object) (id string) {
	id = uuid.NewString()
	s.learned.Store(id, object)
	return id
}

func (s *Session) learnedIDs() (ids []string) {
	for id := range s.learned.Range {
		ids = append(ids, id.(string))
	}
	return ids
}

func (s *Session) object(ref *pb.ObjectRef) (ml.Object, error) {
	if ref.GetId() == wire.Helper {
		return stages.Helper{}, nil
	}
	if object, ok := s.learned.Load(ref.GetId()); ok {
		return object.(ml.Object), nil
	}
	return nil, modelGone.New("The session has no model or summary %.40q. It belongs to another session, or has been deleted.", ref.GetId())
}

// model returns one that the session keeps, with the params that the client has set since.
func (s *Session) model(ref *pb.ObjectRef, params *pb.MlParams) (*ml.Stage, error) {
	object, err := s.object(ref)
	if err != nil {
		return nil, err
	}
	model, ok := object.(*ml.Stage)
	if !ok {
		return nil, translate.InvalidPlan.New("The object %.40q is no model.", ref.GetId())
	}
	values, err := wire.Params(params)
	if err != nil {
		return nil, err
	}
	return model.With(values)
}

// stage returns the model that a reference names or, if that is nil, a new operator.
func (s *Session) stage(ref *pb.ObjectRef, operator *pb.MlOperator, params *pb.MlParams) (*ml.Stage, error) {
	if ref != nil {
		return s.model(ref, params)
	}
	class, err := stages.Lookup(operator.GetName())
	if err != nil {
		return nil, err
	}
	if class.Load != nil {
		return nil, translate.InvalidPlan.New("A %s must be fitted or loaded.", class.ShortName())
	}
	values, err := wire.Params(params)
	if err != nil {
		return nil, err
	}
	return class.New(operator.GetUid(), values, nil)
}

func (c call) fit(command *pb.MlCommand_Fit) (any, error) {
	estimator, err := c.stage(nil, command.Estimator, command.Params)
	if err != nil {
		return nil, err
	}
	input, err := c.translate(command.Dataset)
	if err != nil {
		return nil, err
	}
	return estimator.Fit(c.learner(), input)
}

func (c call) evaluate(command *pb.MlCommand_Evaluate) (any, error) {
	evaluator, err := c.stage(nil, command.Evaluator, command.Params)
	if err != nil {
		return nil, err
	}
	input, err := c.translate(command.Dataset)
	if err != nil {
		return nil, err
	}
	return evaluator.Evaluate(c.learner(), input)
}

func (c call) load(command *pb.MlCommand_Read) (any, error) {
	class, err := stages.Lookup(command.Operator.GetName())
	if err != nil {
		return nil, err
	}
	return class.Read(c.learner(), command.Path)
}

func (c call) save(command *pb.MlCommand_Write) error {
	stage, err := c.stage(command.GetObjRef(), command.GetOperator(), command.Params)
	if err != nil {
		return err
	}
	for name := range command.Options {
		return sqlerr.Unsupported.New("The option `%s` is not supported for saving %s.", name, stage.Class.ShortName())
	}
	return stage.Save(c.learner(), command.Path, command.GetShouldOverwrite())
}

// deleteModels evicts nothing, as no model is moved out of memory.
func (s *Session) deleteModels(command *pb.MlCommand_Delete) *pb.MlCommandResult {
	var deleted []string
	for _, ref := range command.ObjRefs {
		if _, ok := s.learned.Load(ref.GetId()); ok {
			deleted = append(deleted, ref.GetId())
		}
		if !command.GetEvictOnly() {
			s.learned.Delete(ref.GetId())
		}
	}
	return resultWith(infoOf(deleted...))
}

func (s *Session) describeModels() []string {
	descriptions := []string{}
	for _, id := range s.learnedIDs() {
		if model, err := s.model(&pb.ObjectRef{Id: id}, nil); err == nil {
			descriptions = append(descriptions, fmt.Sprintf(`{"id":%q,"class":%q}`, id, ml.Package+model.Class.Name))
		}
	}
	return descriptions
}
