package model

import (
	"slices"
	"time"

	"github.com/virga/virga/internal/driver/eventlog"
)

// These bound what is kept of streams that have ended, and of each one's batches.
const keptStreams, keptBatches = 100, 200

// Stream is one run of a streaming query.
type Stream struct {
	eventlog.StreamStarted
	Span
	Status  Status
	Failure string
	// Batches are the latest, the oldest first. The counts are of all.
	Batches                                []Batch
	Count, InputRows, OutputRows, LateRows int64
}

// Batch is one of a stream's, with the time of its end.
type Batch struct {
	eventlog.StreamProgressed
	At time.Duration
}

// Stream returns a run by its id, or nil.
func (a *Application) Stream(run string) *Stream {
	if at := slices.IndexFunc(a.Streams, func(s *Stream) bool { return s.Run == run }); at >= 0 {
		return a.Streams[at]
	}
	return nil
}

func (a *Application) applyToStream(e eventlog.Entry) {
	switch body := e.Body.(type) {
	case eventlog.StreamStarted:
		if at := slices.IndexFunc(a.Streams, func(s *Stream) bool { return s.Status != Running }); at >= 0 && len(a.Streams) >= keptStreams {
			a.Streams = slices.Delete(a.Streams, at, at+1)
		}
		a.Streams = append(a.Streams, &Stream{StreamStarted: body, Span: Span{e.At, Never}, Status: Running})
	case eventlog.StreamProgressed:
		if s := a.Stream(body.Run); s != nil {
			s.Batches = append(s.Batches[max(len(s.Batches)+1-keptBatches, 0):], Batch{body, e.At})
			s.Count, s.InputRows, s.OutputRows, s.LateRows = s.Count+1, s.InputRows+body.InputRows, s.OutputRows+body.OutputRows, s.LateRows+body.LateRows
		}
	case eventlog.StreamEnded:
		if s := a.Stream(body.Run); s != nil {
			if s.To, s.Status, s.Failure = e.At, Succeeded, body.Failure; s.Failure != "" {
				s.Status = Failed
			}
		}
	}
}

// Latest returns its last batch, or a zero one.
func (s *Stream) Latest() Batch {
	if len(s.Batches) == 0 {
		return Batch{}
	}
	return s.Batches[len(s.Batches)-1]
}
