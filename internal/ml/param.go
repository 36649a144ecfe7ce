package ml

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/virga/virga/internal/data/sqlerr"
	"github.com/virga/virga/internal/ml/wire"
)

// Param declares a param. T is bool, string, int, int64, float64, a vector, a matrix, or slices of the first five.
type Param[T any] struct {
	Name    string
	Default T
	// DefaultFor, if it is set, makes the default from the stage's uid.
	DefaultFor func(uid string) T
	// Optional and Required say that there is no default. Without a required one, a stage can only be saved.
	Optional, Required bool
	// Check, if it is set, returns what a value must be, as in "at least 1", unless it is that.
	Check func(T) (wanted string)
}

// Declared is a Param of any type.
type Declared interface {
	name() string
	isRequired() bool
	defaultFor(uid string) (value any, ok bool)
	// accept returns a value in the param's own type, or else what it must be.
	accept(value any) (typed any, wanted string)
}

func (p Param[T]) name() string     { return p.Name }
func (p Param[T]) isRequired() bool { return p.Required }

func (p Param[T]) defaultFor(uid string) (any, bool) {
	return p.In(Params{UID: uid}), !p.Optional && !p.Required
}

func (p Param[T]) accept(value any) (any, string) {
	var typed T
	if !wire.Convert(value, &typed) {
		return nil, describeType(&typed)
	}
	if p.Check == nil {
		return typed, ""
	}
	return typed, p.Check(typed)
}

// In returns the value that is set, or else the default.
func (p Param[T]) In(params Params) T {
	if value, ok := params.set[p.Name]; ok {
		return value.(T)
	}
	if p.DefaultFor != nil {
		return p.DefaultFor(params.UID)
	}
	return p.Default
}

// IsSet reports whether the program has set the param.
func (p Param[T]) IsSet(params Params) bool { return params.set[p.Name] != nil }

// Params is the params of one stage. It never changes.
type Params struct {
	UID   string
	class *Class
	set   map[string]any
}

// Set returns those that the program has set, by name. Do not change it.
func (p Params) Set() map[string]any { return p.set }

// Owner returns the short name of the stage's class.
func (p Params) Owner() string { return p.class.ShortName() }

func (c *Class) param(name string) Declared {
	if at := slices.IndexFunc(c.Params, func(d Declared) bool { return d.name() == name }); at >= 0 {
		return c.Params[at]
	}
	return nil
}

// with unsets a param whose value is nil.
func (p Params) with(values map[string]any) (Params, error) {
	set := map[string]any{}
	maps.Copy(set, p.set)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		declared := p.class.param(name)
		if values[name] == nil {
			delete(set, name)
			continue
		}
		if declared == nil {
			var names []string
			for _, d := range p.class.Params {
				names = append(names, d.name())
			}
			return p, sqlerr.Unsupported.New("The param `%s` of %s is not supported.%s", name, p.Owner(), sqlerr.DidYouMean(sqlerr.NearMisses(name, names)))
		}
		typed, wanted := declared.accept(values[name])
		if wanted != "" {
			return p, InvalidParam.New("The param `%s` of %s must be %s, and not %.100s.", name, p.Owner(), wanted, fmt.Sprint(values[name]))
		}
		set[name] = typed
	}
	p.set = set
	return p, nil
}

func (p Params) narrowedTo(c *Class) Params {
	p.class, p.set = c, maps.Clone(p.set)
	maps.DeleteFunc(p.set, func(name string, _ any) bool { return c.param(name) == nil })
	return p
}

func (p Params) checkRequired() error {
	for _, d := range p.class.Params {
		if d.isRequired() && p.set[d.name()] == nil {
			return InvalidParam.New("%s needs the param `%s`.", p.Owner(), d.name())
		}
	}
	return nil
}

// describeType names what a pointer points to, for people.
func describeType(pointer any) string {
	t, lists := reflect.TypeOf(pointer).Elem(), ""
	for ; t.Kind() == reflect.Slice; t = t.Elem() {
		lists += "a list, each of whose elements is "
	}
	names := map[string]string{"bool": "true or false", "int": "a whole number", "int64": "a whole number", "float64": "a number", "Relation": "a DataFrame"}
	if name, ok := names[t.Name()]; ok {
		return lists + name
	}
	return lists + "a " + strings.ToLower(t.Name())
}
