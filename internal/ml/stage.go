// Package ml is the frame of machine learning: the classes of stages, their params, the relations that they build, and their files.
//
// A transformer or a model adds columns to a relation, which kernels compute in SQL's own tasks. An estimator runs jobs.
package ml

import (
	"github.com/virga/virga/internal/data/sqlerr"
	"github.com/virga/virga/internal/function/learning"
	"github.com/virga/virga/internal/ml/wire"
	"github.com/virga/virga/internal/sql/ast"
)

// The conditions of machine learning. PySpark raises them as IllegalArgumentException.
var (
	InvalidParam  = sqlerr.Condition{Name: "ML_INVALID_PARAM", SQLState: "22023"}
	InvalidColumn = sqlerr.Condition{Name: "ML_INVALID_COLUMN", SQLState: "22023"}
	InvalidData   = learning.InvalidData
	NoData        = sqlerr.Condition{Name: "ML_EMPTY_DATASET", SQLState: "22000"}
	InvalidModel  = sqlerr.Condition{Name: "ML_INVALID_MODEL", SQLState: "22000"}
)

// Package starts the name of every class.
const Package = wire.Package

// Class is one of Spark's classes. Exactly one of Transform, Fit, Load and Evaluate is set.
type Class struct {
	Name   string // after Package, as in feature.PCA
	Params []Declared

	// Transform is that of a transformer that is no model.
	Transform func(p Params, rows *Frame) error
	// Fit is that of an estimator. What it gives has the class Model, and those of the params that this declares.
	Fit   func(s Session, p Params, rows *Frame) (Model, error)
	Model *Class
	// Load is that of a model.
	Load func(r *Reader) (Model, error)
	// Evaluate is that of an evaluator.
	Evaluate func(s Session, p Params, rows *Frame) (float64, error)
}

// Model is what an estimator has learned. It never changes.
type Model interface {
	Object
	Transform(p Params, rows *Frame) error
	// Save returns what its class's Load reads.
	Save(p Params) Saved
}

// Stage is an instance of a class.
type Stage struct {
	Class  *Class
	Params Params
	Model  Model // if the class is a model's
}

// ShortName returns the name without its package.
func (c *Class) ShortName() string { return wire.ShortName(c.Name) }

// New returns a stage with some params, by name. The model is nil unless the class is a model's. An empty uid is made up.
func (c *Class) New(uid string, values map[string]any, model Model) (*Stage, error) {
	if uid == "" {
		uid = wire.NewUID(c.Name)
	}
	return (&Stage{c, Params{UID: uid, class: c}, model}).With(values)
}

// Holding returns a model of this class, which takes from p the uid and the params that it declares.
func (c *Class) Holding(model Model, p Params) *Stage { return &Stage{c, p.narrowedTo(c), model} }

// With returns a copy with more params set.
func (s *Stage) With(values map[string]any) (*Stage, error) {
	p, err := s.Params.with(values)
	return &Stage{s.Class, p, s.Model}, err
}

func (s *Stage) isNo(kind string) error {
	return InvalidParam.New("%s is no %s.", s.Class.ShortName(), kind)
}

// Transform returns the input with the columns that a transformer or a model adds.
func (s *Stage) Transform(input ast.Relation) (ast.Relation, error) {
	transform := s.Class.Transform
	if s.Model != nil {
		transform = s.Model.Transform
	}
	if transform == nil {
		return nil, s.isNo("transformer")
	}
	return Derive(s.Class.ShortName(), input, func(rows *Frame) error { return transform(s.Params, rows) }), s.Params.checkRequired()
}

// Fit returns an estimator's model.
func (s *Stage) Fit(session Session, input ast.Relation) (*Stage, error) {
	if s.Class.Fit == nil {
		return nil, s.isNo("estimator")
	}
	rows, err := s.open(session, input)
	if err != nil {
		return nil, err
	}
	model, err := s.Class.Fit(session, s.Params, rows)
	if err != nil {
		return nil, err
	}
	return s.Class.Model.Holding(model, s.Params), nil
}

// Evaluate returns an evaluator's metric.
func (s *Stage) Evaluate(session Session, input ast.Relation) (float64, error) {
	if s.Class.Evaluate == nil {
		return 0, s.isNo("evaluator")
	}
	rows, err := s.open(session, input)
	if err != nil {
		return 0, err
	}
	return s.Class.Evaluate(session, s.Params, rows)
}

func (s *Stage) open(session Session, input ast.Relation) (*Frame, error) {
	if err := s.Params.checkRequired(); err != nil {
		return nil, err
	}
	return session.Frame(s.Class.ShortName(), input)
}

// Attribute implements Object for a model, which is given its params.
func (s *Stage) Attribute(c Call) (any, error) {
	c.Params = s.Params
	return s.Model.Attribute(c)
}
