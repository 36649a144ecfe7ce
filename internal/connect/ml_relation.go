package connect

import (
	"github.com/virga/virga/internal/ml"
	"github.com/virga/virga/internal/ml/wire"
	"github.com/virga/virga/internal/sql/ast"
	"github.com/virga/virga/internal/sql/translate"
	pb "github.com/virga/virga/sparkpb"
)

// translator translates the DataFrames that a message of machine learning holds.
type translator = func(*pb.Relation) (ast.Relation, error)

func (c call) translate(r *pb.Relation) (ast.Relation, error) { return translate.Relation(c, r) }

// Learned implements translate.Session.
func (c call) Learned(r *pb.MlRelation, relationOf translator) (ast.Relation, error) {
	switch kind := r.MlType.(type) {
	case *pb.MlRelation_Transform_:
		stage, err := c.stage(kind.Transform.GetObjRef(), kind.Transform.GetTransformer(), kind.Transform.Params)
		if err != nil {
			return nil, err
		}
		input, err := relationOf(kind.Transform.Input)
		if err != nil {
			return nil, err
		}
		return stage.Transform(input)
	case *pb.MlRelation_Fetch:
		value, err := c.fetch(kind.Fetch, relationOf)
		relation, ok := value.(ast.Relation)
		if err == nil && !ok {
			err = translate.InvalidPlan.New("The attribute is no DataFrame.")
		}
		return relation, err
	}
	return nil, translate.Unsupported(r)
}

// fetch follows a chain of attributes from a model or a summary.
func (c call) fetch(f *pb.Fetch, relationOf translator) (value any, err error) {
	if value, err = c.object(f.GetObjRef()); err != nil {
		return nil, err
	}
	request := ml.Call{Session: c.learner()}
	for _, method := range f.GetMethods() {
		object, ok := value.(ml.Object)
		if !ok {
			return nil, translate.InvalidPlan.New("The attribute `%s` has no `%s`.", request.Name, method.Method)
		}
		if model, ok := object.(*ml.Stage); ok {
			request.Params = model.Params
		}
		request.Name, request.Args = method.Method, make([]any, len(method.Args))
		for i, arg := range method.Args {
			if input := arg.GetInput(); input != nil {
				request.Args[i], err = relationOf(input)
			} else {
				request.Args[i], err = wire.Value(arg.GetParam())
			}
			if err != nil {
				return nil, err
			}
		}
		if value, err = object.Attribute(request); err != nil {
			return nil, err
		}
	}
	return value, nil
}
