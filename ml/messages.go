package ml

import (
	"cmp"
	"context"
	"reflect"
	"strings"

	"github.com/virga/virga"
	"github.com/virga/virga/internal/library"
	"github.com/virga/virga/internal/ml/wire"
	pb "github.com/virga/virga/sparkpb"
)

func open(rows virga.DataFrame) (*virga.Session, *pb.Relation, error) {
	session, relation, err := library.Open(rows)
	return session.(*virga.Session), relation, err
}

func frameOf(session *virga.Session, relation *pb.MlRelation, err error) virga.DataFrame {
	return library.Frame(session, &pb.Relation{RelType: &pb.Relation_MlRelation{MlRelation: relation}}, err).(virga.DataFrame)
}

func run(ctx context.Context, session *virga.Session, command *pb.MlCommand) (result *pb.MlCommandResult, err error) {
	plan := &pb.Plan{OpType: &pb.Plan_Command{Command: &pb.Command{CommandType: &pb.Command_MlCommand{MlCommand: command}}}}
	err = library.Execute(ctx, session, plan, func(response *pb.ExecutePlanResponse) error {
		result = cmp.Or(response.GetMlCommandResult(), result)
		return nil
	})
	return result, err
}

// operatorOf returns the messages for a struct of params. The operator is never nil.
func operatorOf(name string, kind kind, params any) (*pb.MlOperator, *pb.MlParams, error) {
	operator, values := &pb.MlOperator{Name: wire.Package + name, Uid: wire.NewUID(name), Type: kind}, map[string]any{}
	fields := reflect.Indirect(reflect.ValueOf(params))
	for field, value := range fields.Fields() {
		if !value.IsZero() {
			values[paramName(field)] = reflect.Indirect(value).Interface()
		}
	}
	message, err := wire.ParamsMessage(values)
	return operator, message, err
}

func paramName(field reflect.StructField) string {
	return strings.ToLower(field.Name[:1]) + field.Name[1:]
}

// fetchOf returns the message for a chain of attributes, the last of which has some arguments.
func fetchOf(session *virga.Session, object *pb.ObjectRef, path string, args ...any) (*pb.Fetch, error) {
	fetch := &pb.Fetch{ObjRef: object}
	for name := range strings.SplitSeq(path, ".") {
		fetch.Methods = append(fetch.Methods, &pb.Fetch_Method{Method: name})
	}
	last := fetch.Methods[len(fetch.Methods)-1]
	for _, arg := range args {
		message, err := argumentOf(session, arg)
		if err != nil {
			return nil, err
		}
		last.Args = append(last.Args, message)
	}
	return fetch, nil
}

func argumentOf(session *virga.Session, arg any) (*pb.Fetch_Method_Args, error) {
	rows, ok := arg.(virga.DataFrame)
	if !ok {
		literal, err := wire.Literal(arg)
		return &pb.Fetch_Method_Args{ArgsType: &pb.Fetch_Method_Args_Param{Param: literal}}, err
	}
	own, input, err := open(rows)
	if err == nil && own != session {
		err = errOtherSession
	}
	return &pb.Fetch_Method_Args{ArgsType: &pb.Fetch_Method_Args_Input{Input: input}}, err
}
