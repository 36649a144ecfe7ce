package ml

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/virga/virga/internal/data/sqlerr"
	"github.com/virga/virga/internal/ml/wire"
	"github.com/virga/virga/internal/sql/ast"
)

// Reader reads a saved model.
type Reader struct {
	Session
	Params   Params
	path     string
	metadata []byte
}

// Table returns the rows in one of the model's folders.
func (r *Reader) Table(folder string) ast.Relation { return r.files("parquet", folder) }

func (r *Reader) files(format, folder string) ast.Relation {
	return &ast.Files{Format: format, Path: strings.TrimSuffix(r.path, "/") + "/" + folder}
}

// Data reads the one row of the folder data; see Session.One.
func (r *Reader) Data(pointer any) error { return r.one("parquet", "data", pointer) }

func (r *Reader) one(format, folder string, pointer any) error {
	if err := r.One(r.files(format, folder), pointer); err != nil {
		return fmt.Errorf("in its folder `%s`: %w", folder, withoutCondition(err))
	}
	return nil
}

// Notes reads the metadata into a struct, as package json does.
func (r *Reader) Notes(pointer any) error { return json.Unmarshal(r.metadata, pointer) }

// Read loads a stage of this class that virga or Spark has saved.
func (c *Class) Read(session Session, path string) (*Stage, error) {
	stage, err := c.read(&Reader{Session: session, path: path})
	if err != nil && session.Context.Err() == nil {
		return nil, InvalidModel.New("%s cannot be loaded from %s: %w", c.ShortName(), path, withoutCondition(err))
	}
	return stage, err
}

// withoutCondition returns an error's words alone, for another error to quote.
func withoutCondition(err error) error {
	if e, ok := errors.AsType[*sqlerr.Error](err); ok {
		return e.Unwrap()
	}
	return err
}

func (c *Class) read(r *Reader) (*Stage, error) {
	var metadata struct {
		Class, UID, SparkVersion  string
		VirgaFormat               int
		ParamMap, DefaultParamMap map[string]json.RawMessage
	}
	if err := r.one("text", "metadata", &r.metadata); err != nil {
		return nil, err
	}
	switch err := r.Notes(&metadata); {
	case err != nil:
		return nil, err
	case metadata.VirgaFormat > wire.FormatVersion:
		return nil, fmt.Errorf("It has the format %d, and this release reads up to %d.", metadata.VirgaFormat, wire.FormatVersion)
	case strings.HasPrefix(metadata.SparkVersion, "1.") || strings.HasPrefix(metadata.SparkVersion, "2."):
		return nil, fmt.Errorf("Spark %s saved it, and only what Spark 3.0 or later has saved is supported.", metadata.SparkVersion)
	case metadata.Class != Package+c.Name:
		return nil, fmt.Errorf("It has the class %s.", metadata.Class)
	}
	values := map[string]any{}
	for name, encoded := range metadata.DefaultParamMap { // A default that was another then still holds.
		if declared := c.param(name); declared != nil {
			own, _ := declared.defaultFor(metadata.UID)
			if then, _ := declared.accept(fromJSON(encoded, declared)); then != nil && !reflect.DeepEqual(wire.ToJSON(then), wire.ToJSON(own)) {
				values[name] = then
			}
		}
	}
	for name, encoded := range metadata.ParamMap {
		values[name] = fromJSON(encoded, c.param(name))
	}
	stage, err := c.New(metadata.UID, values, nil)
	if err == nil && c.Load != nil {
		r.Params = stage.Params
		stage.Model, err = c.Load(r)
	}
	return stage, err
}

// fromJSON reads a value for a param, which may be nil. Only its type tells the string "NaN" from the number.
func fromJSON(encoded json.RawMessage, declared Declared) any {
	value := wire.FromJSON(encoded, false)
	if declared != nil {
		if typed, _ := declared.accept(value); typed == nil {
			return wire.FromJSON(encoded, true)
		}
	}
	return value
}
