package mesos

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"
)

const (
	maxEventBytes = 64 << 20
	// missedHeartbeats is how many Mesos's manual takes for a broken network.
	missedHeartbeats = 5
)

// subscription is a framework's stream of events from one leader.
type subscription struct {
	api            *api
	leader, stream string
	framework      id
	// events is closed when the stream breaks, and the cause of ctx then says why.
	events chan event
	ctx    context.Context
	end    context.CancelCauseFunc
}

// dismissal is the error event, after which a framework is no more.
type dismissal string

func (d dismissal) Error() string { return "Mesos has dismissed the application: " + string(d) }

// subscribe returns a subscription that outlives ctx.
func (a *api) subscribe(ctx context.Context, info frameworkInfo) (_ *subscription, err error) {
	address, err := a.findMaster(ctx)
	if err != nil {
		return nil, err
	}
	s := &subscription{api: a, events: make(chan event)}
	s.ctx, s.end = context.WithCancelCause(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, func() { s.end(context.Cause(ctx)) })()
	defer time.AfterFunc(answerWait, func() { s.end(errLate) }).Stop()
	defer func() {
		if err != nil {
			s.end(err)
		}
	}()
	call := object{"type": "SUBSCRIBE", "subscribe": object{"framework_info": info}}
	if info.ID != nil {
		call["framework_id"] = info.ID
	}
	response, leader, err := a.post(s.ctx, address, schedulerPath, "", call)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(s.ctx, func() { _ = response.Body.Close() }) // It was only read.
	records := bufio.NewReader(response.Body)
	first, err := readEvent(records)
	if err == nil && first.Type != "SUBSCRIBED" {
		err = fmt.Errorf("its first event is %q", first.Type)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot subscribe to the Mesos master at %s: %w", leader, cmp.Or(context.Cause(s.ctx), err))
	}
	s.leader, s.stream, s.framework = leader, response.Header.Get(streamHeader), first.Subscribed.FrameworkID
	go s.read(records, time.Duration(missedHeartbeats*first.Subscribed.Heartbeat*float64(time.Second)))
	return s, nil
}

// read takes a silence of 0 for a master that sends no heartbeats.
func (s *subscription) read(records *bufio.Reader, silence time.Duration) {
	defer close(s.events)
	for {
		watchdog := time.AfterFunc(cmp.Or(silence, math.MaxInt64), func() { s.end(fmt.Errorf("it has been silent for %v", silence)) })
		e, err := readEvent(records)
		if watchdog.Stop(); err != nil {
			s.end(fmt.Errorf("its stream has broken: %w", err))
			return
		}
		select {
		case s.events <- e:
		case <-s.ctx.Done():
			return
		}
	}
}

// readEvent reads a record: its length in digits, a line feed, and JSON.
func readEvent(records *bufio.Reader) (e event, _ error) {
	line, err := records.ReadSlice('\n')
	if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
		return e, err
	}
	length, err := strconv.Atoi(strings.TrimSpace(string(line)))
	if err != nil || length < 0 || length > maxEventBytes {
		return e, fmt.Errorf("%.40q is not the length of an event of up to %d MiB", line, maxEventBytes>>20)
	}
	record := make([]byte, length)
	if _, err := io.ReadFull(records, record); err != nil {
		return e, err
	}
	if err = json.Unmarshal(record, &e); err == nil && e.Type == "ERROR" {
		err = dismissal(e.Error.Message)
	}
	return e, err
}

// call is one of the scheduler API's. Its body is nil if it has none.
type call struct {
	kind string
	body object
}

func (s *subscription) send(ctx context.Context, c call) error {
	message := object{"framework_id": s.framework, "type": c.kind}
	if c.body != nil {
		message[strings.ToLower(c.kind)] = c.body
	}
	return s.api.ask(ctx, s.leader, schedulerPath, s.stream, message, nil)
}
