package connect

import (
	"context"
	"math"
	"strings"
	"time"

	"github.com/virga/virga/internal/data/sqlerr"
	"github.com/virga/virga/internal/sql/translate"
	"github.com/virga/virga/internal/stream"
	pb "github.com/virga/virga/sparkpb"
)

func idOf(q *stream.Query) *pb.StreamingQueryInstanceId {
	return &pb.StreamingQueryInstanceId{Id: q.ID, RunId: q.RunID}
}

// within waits for some milliseconds, or without end for nil, and reports whether what it waited for has come.
func (c call) within(millis *int64, wait func(context.Context) error) (bool, error) {
	ctx := c.ctx
	if millis != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Duration(min(*millis, math.MaxInt64/int64(time.Millisecond)))*time.Millisecond)
		defer cancel()
	}
	err := wait(ctx)
	if err != nil && !sqlerr.Has(err, stream.Failed) && c.ctx.Err() == nil {
		return false, nil
	}
	return true, err
}

func (c call) controlStream(command *pb.StreamingQueryCommand, respond Responder) (err error) {
	q := c.Streams.Find(command.QueryId.GetRunId())
	if q == nil {
		return translate.InvalidPlan.New("The session has no streaming query with the run %.40q.", command.QueryId.GetRunId())
	}
	result := &pb.StreamingQueryCommandResult{QueryId: idOf(q)}
	switch kind := command.Command.(type) {
	case *pb.StreamingQueryCommand_Status:
		s := q.Status()
		result.ResultType = &pb.StreamingQueryCommandResult_Status{Status: &pb.StreamingQueryCommandResult_StatusResult{
			StatusMessage: strings.ToValidUTF8(s.Message, "\uFFFD"), IsDataAvailable: s.IsDataAvailable, IsTriggerActive: s.IsTriggerActive, IsActive: s.IsActive,
		}}
	case *pb.StreamingQueryCommand_LastProgress, *pb.StreamingQueryCommand_RecentProgress:
		reports := q.Progress()
		if command.GetLastProgress() {
			reports = reports[max(len(reports)-1, 0):]
		}
		result.ResultType = &pb.StreamingQueryCommandResult_RecentProgress{RecentProgress: &pb.StreamingQueryCommandResult_RecentProgressResult{RecentProgressJson: reports}}
	case *pb.StreamingQueryCommand_Stop:
		err = q.Stop(c.ctx)
	case *pb.StreamingQueryCommand_ProcessAllAvailable:
		err = q.CatchUp(c.ctx)
	case *pb.StreamingQueryCommand_Explain:
		result.ResultType = &pb.StreamingQueryCommandResult_Explain{Explain: &pb.StreamingQueryCommandResult_ExplainResult{Result: "== Physical Plan ==\n" + q.Explain()}}
	case *pb.StreamingQueryCommand_Exception:
		if failure := q.Err(); failure != nil {
			const class = "org.apache.spark.sql.streaming.StreamingQueryException"
			result.ResultType = &pb.StreamingQueryCommandResult_Exception{Exception: &pb.StreamingQueryCommandResult_ExceptionResult{
				ExceptionMessage: new(class + ": " + strings.ToValidUTF8(failure.Error(), "\uFFFD")), ErrorClass: new(stream.Failed.Name),
			}}
		}
	case *pb.StreamingQueryCommand_AwaitTermination:
		awaited := &pb.StreamingQueryCommandResult_AwaitTerminationResult{}
		awaited.Terminated, err = c.within(kind.AwaitTermination.TimeoutMs, q.Wait)
		result.ResultType = &pb.StreamingQueryCommandResult_AwaitTermination{AwaitTermination: awaited}
	default:
		return translate.Unsupported(command)
	}
	if err != nil {
		return err
	}
	return respond(&pb.ExecutePlanResponse{ResponseType: &pb.ExecutePlanResponse_StreamingQueryCommandResult{StreamingQueryCommandResult: result}})
}

func (c call) manageStreams(command *pb.StreamingQueryManagerCommand, respond Responder) error {
	var active []*pb.StreamingQueryManagerCommandResult_StreamingQueryInstance
	for _, q := range c.Streams.Active() {
		if active = append(active, &pb.StreamingQueryManagerCommandResult_StreamingQueryInstance{Id: idOf(q)}); q.Name != "" {
			active[len(active)-1].Name = &q.Name
		}
	}
	result := &pb.StreamingQueryManagerCommandResult{}
	switch kind := command.Command.(type) {
	case *pb.StreamingQueryManagerCommand_Active:
		result.ResultType = &pb.StreamingQueryManagerCommandResult_Active{Active: &pb.StreamingQueryManagerCommandResult_ActiveResult{ActiveQueries: active}}
	case *pb.StreamingQueryManagerCommand_GetQuery:
		for _, q := range active {
			if q.Id.Id == kind.GetQuery {
				result.ResultType = &pb.StreamingQueryManagerCommandResult_Query{Query: q}
			}
		}
	case *pb.StreamingQueryManagerCommand_AwaitAnyTermination:
		hasEnded, err := c.within(kind.AwaitAnyTermination.TimeoutMs, c.Streams.AwaitAny)
		if err != nil {
			return err
		}
		result.ResultType = &pb.StreamingQueryManagerCommandResult_AwaitAnyTermination{AwaitAnyTermination: &pb.StreamingQueryManagerCommandResult_AwaitAnyTerminationResult{Terminated: hasEnded}}
	case *pb.StreamingQueryManagerCommand_ResetTerminated:
		c.Streams.Reset()
		result.ResultType = &pb.StreamingQueryManagerCommandResult_ResetTerminated{ResetTerminated: true}
	default:
		return translate.Unsupported(command)
	}
	return respond(&pb.ExecutePlanResponse{ResponseType: &pb.ExecutePlanResponse_StreamingQueryManagerCommandResult{StreamingQueryManagerCommandResult: result}})
}

var eventTypes = map[stream.EventKind]pb.StreamingQueryEventType{
	stream.Progressed: pb.StreamingQueryEventType_QUERY_PROGRESS_EVENT,
	stream.Idled:      pb.StreamingQueryEventType_QUERY_IDLE_EVENT,
	stream.Ended:      pb.StreamingQueryEventType_QUERY_TERMINATED_EVENT,
}

// listen answers with the events of the session's queries, until the client asks for no more.
func (c call) listen(command *pb.StreamingQueryListenerBusCommand, respond Responder) error {
	if !command.GetAddListenerBusListener() {
		c.Streams.EndListeners()
		return nil
	}
	listener := c.Streams.Listen()
	defer listener.Close()
	for result := (&pb.StreamingQueryListenerEventsResult{ListenerBusListenerAdded: new(true)}); ; {
		if err := respond(&pb.ExecutePlanResponse{ResponseType: &pb.ExecutePlanResponse_StreamingQueryListenerEventsResult{StreamingQueryListenerEventsResult: result}}); err != nil {
			return err
		}
		events, err := listener.Next(c.ctx)
		if events == nil {
			return err
		}
		result = &pb.StreamingQueryListenerEventsResult{}
		for _, e := range events {
			result.Events = append(result.Events, &pb.StreamingQueryListenerEvent{EventJson: e.JSON, EventType: eventTypes[e.Kind]})
		}
	}
}
