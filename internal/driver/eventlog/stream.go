package eventlog

import "time"

// StreamStarted begins a run of a streaming query.
type StreamStarted struct {
	Run, Query, Name string
	Sources          []string
	Sink, Checkpoint string
}

// StreamProgressed ends one of its batches.
type StreamProgressed struct {
	Run                                                    string
	Batch                                                  int64
	Took                                                   time.Duration
	InputRows, OutputRows, LateRows, StateRows, StateBytes int64
	// Watermark is in microseconds since the epoch, or 0.
	Watermark int64
}

// StreamEnded ends the run.
type StreamEnded struct {
	Run     string
	Failure string `json:",omitzero"`
}
