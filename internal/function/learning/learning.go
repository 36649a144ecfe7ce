// Package learning has the functions of vectors, and the one that runs the kernels of models and transformers.
package learning

import (
	"github.com/virga/virga/internal/data/sqlerr"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/function"
	"github.com/virga/virga/internal/function/expr"
	"github.com/virga/virga/internal/ship"
)

// Apply names the function whose first argument is a Kernel, as package ship writes it.
const Apply = "ml_kernel"

// Functions is this family. As in Spark, only DataFrames know of them.
var Functions = []*function.Function{
	{
		Name: Apply, Hidden: true, Nulls: function.MaybeNull, Kernel: openKernel,
		Signature: func([]expr.Expr) (function.Typing, error) {
			return function.Typing{}, sqlerr.Unsupported.New("Only a model or a transformer can call %s.", Apply)
		},
	},
	vectorToArray, arrayToVector, unwrapUDT,
}

// Kernel computes a column from others. It is data that package ship can carry, of which each thread has its own copy.
// It holds no map when it is shipped, since equal plans must have equal bytes.
type Kernel interface {
	// Compute fills out, which has been reset and has no NULLs yet. The arguments are flat, and have at least its rows.
	Compute(args []*vector.Vector, out *vector.Vector) error
}

func openKernel(site function.Site) (function.Kernel, error) {
	encoded, _ := function.Literal[string](site.Args[0])
	decoded, err := ship.Unmarshal([]byte(encoded))
	kernel, ok := decoded.(Kernel)
	if !ok {
		return nil, sqlerr.Unsupported.New("Machine learning needs workers that run the driver's own binary: %v.", err)
	}
	var flattener vector.Flattener
	return func(args []*vector.Vector, out *vector.Vector) error {
		return kernel.Compute(flattener.Flatten(args[1:]), out)
	}, nil
}
