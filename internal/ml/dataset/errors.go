package dataset

import (
	"math"

	"github.com/virga/virga/internal/job"
	"github.com/virga/virga/internal/ml"
	"github.com/virga/virga/internal/rdd"
)

// ErrEmpty says that there are no rows to load.
var ErrEmpty = ml.NoData.New("The dataset is empty.")

// Invalid returns the error for rows that a model cannot be fitted to.
func Invalid(format string, args ...any) error { return ml.InvalidData.New(format, args...) }

// Fail ends the job of the task that calls it, with no other attempt.
func Fail(err error) { rdd.Fail(job.Permanent{Err: err}) }

// IsFinite reports whether a number is neither NaN nor infinite.
func IsFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
