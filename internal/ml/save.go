package ml

import (
	"bufio"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/exec/write"
	"github.com/virga/virga/internal/ml/wire"
	"github.com/virga/virga/internal/source"
	"github.com/virga/virga/internal/source/formats"
	"github.com/virga/virga/internal/sql/ast"
	"github.com/virga/virga/internal/store"
)

// Saved is what a model stores beside its params.
type Saved struct {
	Notes  map[string]any          // further keys of the metadata
	Tables map[string]ast.Relation // by their folders, such as data
	// Spread is Tables for rows that lie on the workers, which write them. None may be empty.
	Spread map[string]ast.Relation
}

// Data returns the Saved of a model that has just the folder data, with some rows; see Table.
func Data[T any](rows ...T) Saved {
	return Saved{Tables: map[string]ast.Relation{"data": Table(rows...)}}
}

// Save writes a folder in Spark's layout, in one commit, so that an overwrite that fails leaves the old one.
func (s *Stage) Save(session Session, path string, overwrite bool) error {
	var saved Saved
	if s.Model != nil {
		saved = s.Model.Save(s.Params)
	}
	metadata, err := s.metadata(saved.Notes)
	if err != nil {
		return err
	}
	target := store.Target{Path: path}
	if overwrite {
		target.Mode = store.Overwrite
	}
	session.Context = session.Engine.WithStores(session.Context)
	return store.Commit(session.Context, target, func(to store.Write) (files []store.Staged, _ error) {
		for _, folder := range slices.Sorted(maps.Keys(saved.Tables)) {
			file, err := session.stageTable(to, folder, saved.Tables[folder])
			if err != nil {
				return nil, err
			}
			files = append(files, file)
		}
		for _, folder := range slices.Sorted(maps.Keys(saved.Spread)) {
			if err := session.Each(staging(to, folder, saved.Spread[folder]), func(batch *vector.Batch) error { return write.Staged(batch, &files) }); err != nil {
				return nil, err
			}
		}
		file, err := to.Stage(session.Context, "metadata/part-00000-"+to.Writer+".txt", 0, func(w *bufio.Writer) error {
			_, err := w.Write(append(metadata, '\n'))
			return err
		})
		return append(files, file), err
	})
}

func (s *Stage) metadata(notes map[string]any) ([]byte, error) {
	set, defaults := map[string]any{}, map[string]any{}
	for name, value := range s.Params.set {
		set[name] = wire.ToJSON(value)
	}
	for _, d := range s.Class.Params {
		if value, ok := d.defaultFor(s.Params.UID); ok {
			defaults[d.name()] = wire.ToJSON(value)
		}
	}
	all := map[string]any{
		"class": Package + s.Class.Name, "timestamp": time.Now().UnixMilli(), "sparkVersion": wire.SparkVersion, "virgaFormat": wire.FormatVersion,
		"uid": s.Params.UID, "paramMap": set, "defaultParamMap": defaults,
	}
	maps.Copy(all, notes)
	return json.Marshal(all)
}

func (s Session) stageTable(to store.Write, folder string, table ast.Relation) (store.Staged, error) {
	result, err := s.Engine.Execute(s.Context, &ast.Query{Relation: table})
	if err != nil {
		return store.Staged{}, err
	}
	encoding, err := formats.Encoding("parquet", nil, result.Columns, source.Env{Zone: result.Zone})
	if err != nil {
		return store.Staged{}, err
	}
	return to.Stage(s.Context, folder+"/part-00000-"+to.Writer+encoding.Extension, 0, func(w *bufio.Writer) error {
		encoder, err := encoding.Start(w, nil)
		if err == nil {
			err = result.Each(s.Context, encoder.Write)
		}
		if err != nil {
			return err
		}
		return encoder.Close()
	})
}

// staging returns the query whose tasks stage a table's files in a folder. Its rows are for write.Staged.
func staging(to store.Write, folder string, table ast.Relation) ast.Relation {
	return &ast.Derived{Input: table, Build: func(input *ast.Analyzed) (ast.Relation, error) {
		code := write.Files{To: to, Prefix: folder + "/", Format: "parquet", Columns: input.Columns}
		return &ast.Transform{Input: input, Code: code, Args: input.All(), Columns: write.Result, ForFiles: true}, nil
	}}
}

// Remove deletes a folder if there is one, as a pipeline does before it overwrites it.
func (s Session) Remove(path string) error {
	ctx := s.Engine.WithStores(s.Context)
	if exists, err := store.Exists(ctx, path); !exists {
		return err
	}
	return store.Remove(ctx, path)
}
