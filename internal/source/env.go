package source

import (
	"time"

	"github.com/virga/virga/internal/block"
	"github.com/virga/virga/internal/data/sqlerr"
)

// NoSchema is a condition that every format may raise.
var NoSchema = sqlerr.Condition{Name: "UNABLE_TO_INFER_SCHEMA", SQLState: "42KD9"}

// Env is what reading needs from the session.
type Env struct {
	Zone *time.Location // of timestamps in text that name none
	// Warn, unless it is nil, takes a message about a file that is plainly being misread.
	Warn     func(message string)
	Defaults Defaults
	// Blocks reads from the driver's store.
	Blocks func(block.ID) block.Frames
	// Kept reads some chunks of what one task of an earlier job has kept.
	Kept func(vertex block.Set, producer int, chunks block.Range) block.Frames
}

// Defaults are the session's values for the options of these names, which hold where a format is named.
type Defaults struct {
	IgnoreCorruptFiles, IgnoreMissingFiles bool
	MergeSchema                            bool // of Parquet
}
