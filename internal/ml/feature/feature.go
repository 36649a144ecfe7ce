// Package feature has the transformers and estimators that prepare features.
package feature

import (
	"github.com/virga/virga/internal/data/sqlerr"
	"github.com/virga/virga/internal/ml"
)

// Classes returns the package's classes.
func Classes() []*ml.Class {
	return []*ml.Class{standardScaler()}
}

// Helper answers the calls of functions that belong to no model.
func Helper(c ml.Call) (any, error) {
	return nil, sqlerr.Unsupported.New("The function %s of Spark's machine learning is not supported.", c.Name)
}

// estimator returns a class, whose model has the same params.
func estimator(name string, fit func(ml.Session, ml.Params, *ml.Frame) (ml.Model, error), load func(*ml.Reader) (ml.Model, error), params ...ml.Declared) *ml.Class {
	return &ml.Class{Name: "feature." + name, Params: params, Fit: fit, Model: &ml.Class{Name: "feature." + name + "Model", Params: params, Load: load}}
}
