package ml

import (
	"cmp"

	"github.com/virga/virga/internal/data/sqlerr"
	"github.com/virga/virga/internal/ml/wire"
)

// Object is a model or a summary, whose attributes and methods clients ask for by their names in Spark.
type Object interface {
	// Attribute returns what wire.Literal takes, an ast.Relation, another Object, or a []*Stage of models.
	Attribute(c Call) (any, error)
}

// Call is a request for an attribute.
type Call struct {
	Session Session
	Params  Params // of the model that the chain of calls started from
	Name    string
	Args    []any // what wire.Value gives, or an ast.Relation
}

// Scan sets what pointers point to from the arguments, of which there must be as many.
func (c Call) Scan(pointers ...any) error {
	if len(pointers) != len(c.Args) {
		return InvalidParam.New("The method %s takes %d arguments, and not %d.", c.Name, len(pointers), len(c.Args))
	}
	for i, pointer := range pointers {
		if !wire.Convert(c.Args[i], pointer) {
			return InvalidParam.New("Argument %d of the method %s must be %s.", i+1, c.Name, describeType(pointer))
		}
	}
	return nil
}

// Unknown is the answer of an object that has no such attribute.
func (c Call) Unknown() (any, error) {
	return nil, sqlerr.Unsupported.New("The attribute or method `%s` is not supported for %s.", c.Name, cmp.Or(c.Params.UID, "a summary"))
}

// Among answers with the value of that name.
func (c Call) Among(values map[string]any) (any, error) {
	if value, ok := values[c.Name]; ok {
		return value, nil
	}
	return c.Unknown()
}
