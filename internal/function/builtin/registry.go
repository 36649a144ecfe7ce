// Package builtin is the registry of SQL functions, and answers questions about the expressions that call them.
package builtin

import (
	"slices"
	"strings"
	"sync"

	"github.com/virga/virga/internal/function"
	"github.com/virga/virga/internal/function/aggregate"
	"github.com/virga/virga/internal/function/arithmetic"
	"github.com/virga/virga/internal/function/cast"
	"github.com/virga/virga/internal/function/coding"
	"github.com/virga/virga/internal/function/collection"
	"github.com/virga/virga/internal/function/conditional"
	"github.com/virga/virga/internal/function/datetime"
	"github.com/virga/virga/internal/function/document"
	"github.com/virga/virga/internal/function/formatting"
	"github.com/virga/virga/internal/function/gauge"
	"github.com/virga/virga/internal/function/generator"
	"github.com/virga/virga/internal/function/gofunc"
	"github.com/virga/virga/internal/function/hashing"
	"github.com/virga/virga/internal/function/learning"
	"github.com/virga/virga/internal/function/maths"
	"github.com/virga/virga/internal/function/misc"
	"github.com/virga/virga/internal/function/partial"
	"github.com/virga/virga/internal/function/predicate"
	"github.com/virga/virga/internal/function/python"
	"github.com/virga/virga/internal/function/random"
	"github.com/virga/virga/internal/function/regex"
	"github.com/virga/virga/internal/function/sketch"
	stringfunctions "github.com/virga/virga/internal/function/strings"
	"github.com/virga/virga/internal/function/urls"
	"github.com/virga/virga/internal/function/window"
)

// All returns every function, in order of name.
func All() []*function.Function {
	all := declared()
	slices.SortFunc(all, func(a, b *function.Function) int { return strings.Compare(a.Name, b.Name) })
	return all
}

// Lookup finds a function by its name or an alias, in any case.
func Lookup(name string) (*function.Function, bool) {
	indexing.Do(index)
	f, ok := byName[strings.ToLower(name)]
	return f, ok
}

func declared() []*function.Function {
	return slices.Concat(
		coding.Functions, formatting.Functions, urls.Functions, misc.Functions,
		hashing.Functions, learning.Functions, random.Functions, regex.Functions, gauge.Functions, partial.Functions(Lookup),
		aggregate.Functions, arithmetic.Functions, cast.Functions, collection.Functions, conditional.Functions,
		datetime.Functions, document.Functions, generator.Functions, gofunc.Functions, python.Functions, maths.Functions, predicate.Functions, sketch.Functions, stringfunctions.Functions, window.Functions,
	)
}

var (
	indexing sync.Once
	byName   map[string]*function.Function
)

func index() {
	all := declared()
	byName = make(map[string]*function.Function, 2*len(all))
	for _, f := range all {
		byName[f.Name] = f
		for _, alias := range f.Aliases {
			byName[alias] = f
		}
	}
}
