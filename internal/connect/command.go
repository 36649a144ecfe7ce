package connect

import (
	"github.com/virga/virga/internal/data/arrowio"
	"github.com/virga/virga/internal/data/sqlerr"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/source/inline"
	"github.com/virga/virga/internal/sql/ast"
	"github.com/virga/virga/internal/sql/parser"
	"github.com/virga/virga/internal/sql/translate"
	pb "github.com/virga/virga/sparkpb"
)

// Command implements translate.Session.
func (c call) Command(statement ast.Statement) (ast.Relation, error) {
	result, err := c.Execute(c.ctx, statement)
	if err != nil {
		return nil, err
	}
	table := inline.New(result.Columns)
	return &ast.Rows{Name: "local", Table: table, Partitions: 1}, result.Each(c.ctx, table.Append)
}

func (c call) command(command *pb.Command, respond Responder) error {
	switch kind := command.CommandType.(type) {
	case *pb.Command_SqlCommand:
		return c.sql(kind.SqlCommand, respond)
	case *pb.Command_WriteOperation:
		return c.write(respond)(translate.Write(c, kind.WriteOperation))
	case *pb.Command_WriteOperationV2:
		return c.write(respond)(translate.WriteTo(c, kind.WriteOperationV2))
	case *pb.Command_CreateDataframeView:
		return c.createView(kind.CreateDataframeView)
	case *pb.Command_RegisterFunction:
		routine, err := translate.Function(kind.RegisterFunction)
		if err != nil {
			return err
		}
		return c.Session.Catalog.Define(routine, true)
	case *pb.Command_RegisterTableFunction:
		return c.Session.Catalog.Define(translate.TableFunction(kind.RegisterTableFunction), true)
	case *pb.Command_WriteStreamOperationStart:
		return c.startStream(kind.WriteStreamOperationStart, respond)
	case *pb.Command_StreamingQueryCommand:
		return c.controlStream(kind.StreamingQueryCommand, respond)
	case *pb.Command_StreamingQueryManagerCommand:
		return c.manageStreams(kind.StreamingQueryManagerCommand, respond)
	case *pb.Command_StreamingQueryListenerBusCommand:
		return c.listen(kind.StreamingQueryListenerBusCommand, respond)
	case *pb.Command_CheckpointCommand:
		return c.checkpoint(kind.CheckpointCommand, respond)
	case *pb.Command_RemoveCachedRemoteRelationCommand:
		c.Forget(kind.RemoveCachedRemoteRelationCommand.Relation.GetRelationId())
		return nil
	case *pb.Command_MlCommand:
		return c.learn(kind.MlCommand, respond)
	case *pb.Command_GetResourcesCommand:
		return respond(&pb.ExecutePlanResponse{ResponseType: &pb.ExecutePlanResponse_GetResourcesCommandResult{GetResourcesCommandResult: &pb.GetResourcesCommandResult{}}})
	}
	return translate.Unsupported(command)
}

func (c call) write(respond Responder) func(ast.Statement, error) error {
	return func(statement ast.Statement, err error) error {
		if err != nil {
			return err
		}
		result, err := c.Execute(c.ctx, statement)
		if err != nil {
			return err
		}
		return c.reportObservations(result, respond)
	}
}

func (c call) createView(v *pb.CreateDataFrameViewCommand) error {
	name, err := parser.Name(v.Name)
	if err != nil || len(name.Parts) > 1 {
		return sqlerr.Condition{Name: "INVALID_VIEW_NAME", SQLState: "42602"}.New("%q cannot be the name of a view. Put backticks around it.", v.Name)
	}
	relation, err := translate.Relation(c, v.Input)
	if err == nil {
		_, err = c.Execute(c.ctx, &ast.CreateView{Name: name.Parts[0], Query: relation, Replace: v.Replace, Global: v.IsGlobal})
	}
	return err
}

// sql answers with the DataFrame that stands for a statement: a query itself, once it has been checked, or a command's rows.
func (c call) sql(command *pb.SqlCommand, respond Responder) error {
	relation := command.Input
	if relation == nil { //nolint:staticcheck // Spark 3.5 and the Scala client send these fields.
		relation = &pb.Relation{RelType: &pb.Relation_Sql{Sql: &pb.SQL{Query: command.Sql, Args: command.Args, PosArgs: command.PosArgs, NamedArguments: command.NamedArguments, PosArguments: command.PosArguments}}} //nolint:staticcheck
	}
	statement, err := translate.Statement(c, relation)
	if err != nil {
		return err
	}
	if query, ok := statement.(*ast.Query); ok {
		_, err = c.Schema(c.ctx, query.Relation)
	} else {
		relation, err = c.localRelation(statement)
	}
	if err != nil {
		return err
	}
	return respond(&pb.ExecutePlanResponse{ResponseType: &pb.ExecutePlanResponse_SqlCommandResult_{SqlCommandResult: &pb.ExecutePlanResponse_SqlCommandResult{Relation: relation}}})
}

func (c call) localRelation(statement ast.Statement) (*pb.Relation, error) {
	result, err := c.Execute(c.ctx, statement)
	if err != nil {
		return nil, err
	}
	rows := newRowWriter(result, nil).pending
	if err := result.Each(c.ctx, func(batch *vector.Batch) error { rows.Append(batch); return nil }); err != nil {
		return nil, err
	}
	data, err := arrowio.Encode(arrowio.Schema(result.Columns, result.Zone.String()), rows)
	return &pb.Relation{RelType: &pb.Relation_LocalRelation{LocalRelation: &pb.LocalRelation{Data: data}}}, err
}
