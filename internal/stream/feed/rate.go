package feed

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/virga/virga/internal/conf"
	"github.com/virga/virga/internal/data/option"
	"github.com/virga/virga/internal/function/expr"
	"github.com/virga/virga/internal/sql/ast"
)

// rate makes up rows, a number of them for each step: a second of the clock, or else a batch.
type rate struct {
	name        string
	rows, parts int64
	// stepMillis is how far the timestamps move in a step.
	stepMillis int64
	isByBatch  bool
	// rampSteps is how many steps it takes to reach its rate.
	rampSteps int64

	position ratePosition
	bound    int64 // the last step to give
}

type ratePosition struct {
	StartMillis int64 `json:"start"`
	Steps       int64 `json:"steps"`
}

// span is a piece.
type span struct {
	From int64 `json:"from"`
	To   int64 `json:"to"`
}

func newRate(read *ast.Files) (Feed, error) {
	options, err := option.New("rate", read.Options, "rowsPerSecond", "numPartitions", "rampUpTime")
	o := option.Reader{Options: options}
	r := &rate{rows: int64(o.Count("rowsPerSecond", 1)), parts: int64(o.Count("numPartitions", 1)), stepMillis: 1000, bound: math.MaxInt64}
	r.position.StartMillis = time.Now().UnixMilli()
	r.name = fmt.Sprintf("Rate[rowsPerSecond=%d]", r.rows)
	ramp := o.Text("rampUpTime", "0s")
	if _, noNumber := strconv.Atoi(ramp); noNumber == nil {
		ramp += "s"
	}
	length, unread := conf.Duration(ramp)
	if unread != nil || length < 0 {
		return nil, option.Invalid.New("The option `rampUpTime` must be a time such as 10s, but is '%s'.", o.Options["rampUpTime"])
	}
	if r.rampSteps = int64(length / time.Second); r.rampSteps > 0 {
		r.name = fmt.Sprintf("Rate[rowsPerSecond=%d, rampUpTime=%ds]", r.rows, r.rampSteps)
	}
	return r, cmp.Or(err, o.Err)
}

func newRateOfBatches(read *ast.Files) (Feed, error) {
	options, err := option.New("rate-micro-batch", read.Options, "rowsPerBatch", "numPartitions", "startTimestamp", "advanceMillisPerBatch")
	o := option.Reader{Options: options}
	r := &rate{rows: int64(o.Count("rowsPerBatch", 1)), parts: int64(o.Count("numPartitions", 1)), stepMillis: 1000, isByBatch: true, bound: math.MaxInt64}
	if r.position.StartMillis = int64(o.Count("startTimestamp", 0)); o.Has("advanceMillisPerBatch") {
		r.stepMillis = int64(o.Count("advanceMillisPerBatch", 0))
	}
	if r.name = fmt.Sprintf("RatePerMicroBatch[rowsPerBatch=%d]", r.rows); err == nil && !o.Has("rowsPerBatch") {
		err = option.Invalid.New("The source `rate-micro-batch` needs the option `rowsPerBatch`.")
	}
	return r, cmp.Or(err, o.Err)
}

func (r *rate) Name() string { return r.name }

func (r *rate) Start(_ context.Context, position json.RawMessage) error {
	return decode(position, &r.position)
}

func (r *rate) latest() int64 {
	if r.isByBatch {
		return min(r.position.Steps+1, r.bound)
	}
	return min((time.Now().UnixMilli()-r.position.StartMillis)/r.stepMillis, r.bound)
}

func (r *rate) Bound(context.Context) error {
	r.bound = r.latest()
	return nil
}

func (r *rate) Next(context.Context, bool) (any, error) {
	switch latest := r.latest(); {
	case latest > math.MaxInt64/r.rows:
		return nil, option.Invalid.New("The values of the source %s would pass the largest BIGINT.", r.name)
	case latest > r.position.Steps:
		return span{r.position.Steps, latest}, nil
	}
	return nil, nil
}

// valueAt returns how many rows some steps have. While it ramps up, each has a fixed number more than the last.
func (r *rate) valueAt(steps int64) int64 {
	ramped := min(steps, r.rampSteps)
	return r.rows/(r.rampSteps+1)*(ramped*(ramped+1)/2) + (steps-ramped)*r.rows
}

func (r *rate) Rows(_ context.Context, stored json.RawMessage) (ast.Relation, error) {
	var piece span
	err := decode(stored, &piece)
	first, end := r.valueAt(piece.From), r.valueAt(piece.To)
	numbers := &ast.TableFunction{Name: "range", Args: []ast.Expr{ast.Number(first), ast.Number(end), ast.Number(int64(1))}}
	if r.parts > 1 {
		numbers.Args = append(numbers.Args, ast.Number(r.parts))
	}
	var millis ast.Expr = ast.Number(r.position.StartMillis + piece.From*r.stepMillis)
	if !r.isByBatch {
		since := ast.Apply(expr.Multiply, ast.Apply(expr.Subtract, ast.Column("id"), numbers.Args[0]), ast.Number(float64((piece.To-piece.From)*r.stepMillis)/float64(max(end-first, 1))))
		millis = ast.Apply(expr.Add, millis, ast.Apply("floor", ast.Apply(expr.Add, since, ast.Number(0.5))))
	}
	return ast.Project(numbers, ast.Named(ast.Apply("timestamp_millis", millis), "timestamp"), ast.Named(ast.Column("id"), "value")), err
}

func (r *rate) Advance(stored json.RawMessage) error {
	var piece span
	err := decode(stored, &piece)
	r.position.Steps = piece.To
	return err
}

func (r *rate) Position() any { return r.position }
func (r *rate) Offset() any   { return r.position.Steps }
func (*rate) Close()          {}
