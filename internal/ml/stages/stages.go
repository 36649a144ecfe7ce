// Package stages is the registry of the classes of machine learning.
package stages

import (
	"slices"
	"strings"
	"sync"

	"github.com/virga/virga/internal/data/sqlerr"
	"github.com/virga/virga/internal/ml"
	"github.com/virga/virga/internal/ml/evaluation"
	"github.com/virga/virga/internal/ml/feature"
	"github.com/virga/virga/internal/ml/learners"
)

// All returns every class but those of models, which their estimators name.
func All() []*ml.Class {
	return slices.Concat(
		evaluation.Classes(),
		feature.Classes(),
		learners.Classes(),
	)
}

var byName = sync.OnceValue(func() map[string]*ml.Class {
	index := map[string]*ml.Class{}
	for _, c := range All() {
		if index[ml.Package+c.Name] = c; c.Model != nil {
			index[ml.Package+c.Model.Name] = c.Model
		}
	}
	return index
})

// Lookup finds a class by its full name in Spark.
func Lookup(name string) (*ml.Class, error) {
	if c, ok := byName()[name]; ok {
		return c, nil
	}
	return nil, sqlerr.Unsupported.New("%s of Spark's machine learning is not supported.", strings.TrimPrefix(name, ml.Package))
}

// Helper has the functions that belong to no model.
type Helper struct{}

// Attribute implements ml.Object.
func (Helper) Attribute(c ml.Call) (any, error) {
	if c.Name != "handleOverwrite" {
		return feature.Helper(c)
	}
	var path string
	var overwrite bool
	if err := c.Scan(&path, &overwrite); err != nil || !overwrite {
		return false, err
	}
	return true, c.Session.Remove(path)
}
