// Package write is the code with which a query's tasks put its rows in files.
package write

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/function"
	"github.com/virga/virga/internal/ship"
	"github.com/virga/virga/internal/source"
	"github.com/virga/virga/internal/source/formats"
	"github.com/virga/virga/internal/source/located"
	"github.com/virga/virga/internal/store"
)

// fullBytes ends a file, unless the program has said which rows belong together.
const fullBytes = 1 << 30

// Result is the one column of what Files makes: a store.Staged, as JSON.
var Result = []types.Field{{Name: "file", Type: types.String}}

// Files is a function.Transformer that stages a file for each group. Its arguments are
// Columns, then the value of each of Partitions as text or as a timestamp, and then any bucket's number.
type Files struct {
	To         store.Write
	Prefix     string // of each file's name, such as a folder and a slash
	Format     string
	Options    map[string]string
	Columns    []types.Field
	Partitions []string
	Bucketed   bool
	MaxRows    int64 // of a file, or 0
}

func init() { ship.Register(Files{}) }

func (f Files) String() string { return "write " + f.Format }

// Start implements function.Transformer.
func (f Files) Start(site function.TransformSite) (function.Transformation, error) {
	env, err := formats.InZoneOf(f.Options, source.Env{Zone: site.Env.Zone})
	if err != nil {
		return nil, err
	}
	encoding, err := formats.Encoding(f.Format, f.Options, f.Columns, env)
	return &writer{Files: f, site: site, zone: env.Zone, encoding: encoding, part: vector.NewBatch(nil, types.Of(f.Columns))}, err
}

// Empty stages a file without rows, from which readers learn the columns.
func (f Files) Empty(env function.Env) (staged []store.Staged, _ error) {
	started, err := f.Start(function.TransformSite{Env: env})
	if err != nil {
		return nil, err
	}
	w := started.(*writer)
	defer w.Close()
	if err := w.open(nil); err != nil {
		return nil, err
	}
	file, err := w.finish()
	return []store.Staged{file}, err
}

// Staged reads the rows that Files has made.
func Staged(batch *vector.Batch, into *[]store.Staged) error {
	for row := range batch.Rows {
		var file store.Staged
		if err := json.Unmarshal([]byte(batch.Columns[0].Get(row).(string)), &file); err != nil {
			return err
		}
		*into = append(*into, file)
	}
	return nil
}

type writer struct {
	Files
	site     function.TransformSite
	zone     *time.Location
	encoding source.Encoding
	part     *vector.Batch
	files    int // so far

	// The rest is of the open file, if there is one.
	staging     *store.Staging
	encoder     source.Encoder
	rows, bytes int64
}

func (w *writer) Write(data []byte) (int, error) {
	w.bytes += int64(len(data))
	return w.staging.Write(data)
}

// name sorts as the rows do, where those have an order. The first of some rows says where they belong.
func (w *writer) name(rows *vector.Batch) string {
	var name strings.Builder
	name.WriteString(w.Prefix)
	for i, column := range w.Partitions {
		name.WriteString(located.Folder(column, located.Text(rows.Columns[len(w.Columns)+i].Get(0), w.zone)) + "/")
	}
	fmt.Fprintf(&name, "part-%05d-%06d-%d-%s", w.site.Task, w.site.Morsel, w.site.Thread, w.To.Writer)
	if w.Bucketed {
		fmt.Fprintf(&name, "_%05d.c%03d", rows.Columns[len(rows.Columns)-1].Get(0), w.files)
	} else {
		fmt.Fprintf(&name, "-c%06d", w.files)
	}
	return name.String() + w.encoding.Extension
}

func (w *writer) open(rows *vector.Batch) (err error) {
	if w.staging, err = w.To.Start(cmp.Or(w.site.Env.Context, context.Background()), w.name(rows), w.site.Attempt); err != nil {
		return err
	}
	w.files, w.rows, w.bytes = w.files+1, 0, 0
	w.encoder, err = w.encoding.Start(w, w.site.Account)
	return err
}

func (w *writer) finish() (store.Staged, error) {
	if err := w.encoder.Close(); err != nil {
		return store.Staged{}, err
	}
	staging := w.staging
	w.staging = nil
	return staging.Finish()
}

func (w *writer) Add(batch *vector.Batch, emit func(*vector.Batch) error) (err error) {
	data := &vector.Batch{Columns: batch.Columns[:len(w.Columns)], Rows: batch.Rows}
	for left := vector.AllRows(batch.Rows); len(left) > 0 && err == nil; {
		if w.staging == nil {
			if err := w.open(batch); err != nil {
				return err
			}
		}
		rows, some := int64(len(left)), data
		if w.MaxRows > 0 {
			rows = min(rows, w.MaxRows-w.rows)
		}
		if rows < int64(batch.Rows) {
			some = w.part
			some.Gather(data, left[:rows])
		}
		left, w.rows = left[rows:], w.rows+rows
		if err = w.encoder.Write(some); err == nil && (w.rows == w.MaxRows || w.site.Anyhow && w.bytes > fullBytes) {
			err = w.EndGroup(emit)
		}
	}
	return err
}

func (w *writer) EndGroup(emit func(*vector.Batch) error) error {
	if w.staging == nil {
		return nil
	}
	staged, err := w.finish()
	if err != nil {
		return err
	}
	text, _ := json.Marshal(staged) // Strings always encode.
	return emit(&vector.Batch{Columns: []*vector.Vector{vector.Of(types.String, string(text))}, Rows: 1})
}

func (w *writer) Close() {
	if w.staging != nil {
		w.staging.Abort()
	}
}
