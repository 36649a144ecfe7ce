package exec

import (
	"math"
	"slices"

	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/exec/sorting"
	"github.com/virga/virga/internal/function/builtin"
	"github.com/virga/virga/internal/function/expr"
	"github.com/virga/virga/internal/memory"
	"github.com/virga/virga/internal/sql/plan"
)

// inequality is a term of a join's condition between its two sides, as places among their columns.
type inequality struct{ build, probe int }

// inequalities narrows the pairs of a join without keys. Either may be nil. By below a build value is at most a
// probe value, and by above at least one. Both together find the ranges that hold a point or meet a range, and the points in a range.
type inequalities struct{ below, above *inequality }

func (j *join) findInequalities() {
	build, probe := plan.SetOf(j.node.Build.Head().Output...), plan.SetOf(j.node.Probe.Head().Output...)
	isOf := func(side plan.ColumnSet, e expr.Expr) bool {
		return !plan.Reads(e).IsEmpty() && side.Covers(plan.Reads(e))
	}
	mayGuard := false // An earlier term may be what keeps this one from failing.
	for _, term := range expr.Conjuncts(j.node.Residual) {
		lesser, greater := sidesOf(term)
		switch isUsable := lesser != nil && !builtin.IsVolatile(term) && (!mayGuard || !builtin.CanFail(term)); {
		case isUsable && j.below == nil && isOf(build, lesser) && isOf(probe, greater):
			j.below = &inequality{j.build.exprs.add(lesser), j.probe.exprs.add(greater)}
		case isUsable && j.above == nil && isOf(probe, lesser) && isOf(build, greater):
			j.above = &inequality{j.build.exprs.add(greater), j.probe.exprs.add(lesser)}
		default:
			mayGuard = true
		}
	}
}

// sidesOf returns nil unless a term is an inequality.
func sidesOf(term expr.Expr) (lesser, greater expr.Expr) {
	if call, ok := term.(*expr.Call); ok {
		switch call.Name {
		case expr.Less, expr.LessOrEqual:
			return call.Args[0], call.Args[1]
		case expr.Greater, expr.GreaterOrEqual:
			return call.Args[1], call.Args[0]
		}
	}
	return nil, nil
}

// A value's rank is a number that never contradicts its order. A NULL has the rank that matches least.
var lowRank, highRank = sorting.Key{}, sorting.Key{NullsFirst: true}

// rangeIndex is the build rows in an order in which each probe row's candidates are one run.
type rangeIndex struct {
	order []uint32
	// lows has the ranks of below's values, which ascend, and highs the greatest of above's so far. Either may be nil.
	lows, highs []uint64
}

func (q inequalities) index(account *memory.Account, rows *vector.Batch) *rangeIndex {
	x, by := &rangeIndex{}, lowRank
	if q.below != nil {
		by.Column = q.below.build
	} else {
		by = sorting.Key{Column: q.above.build, NullsFirst: true}
	}
	x.order = sorting.SortedOrder(account, rows, []sorting.Key{by})
	ranks := func(key sorting.Key, column int) []uint64 {
		all, sorted := memory.AllocDirty[uint64](account, rows.Rows)[:0], vector.New(rows.Columns[column].Type)
		var ranker sorting.Ranker
		for some := range slices.Chunk(x.order, vector.BatchSize) {
			sorted.Gather(rows.Columns[column], some)
			all = ranker.Append(all, key, sorted)
		}
		return all
	}
	if q.below != nil {
		x.lows = ranks(lowRank, q.below.build)
	}
	if q.above != nil {
		x.highs = ranks(highRank, q.above.build)
		for i := 1; i < len(x.highs); i++ {
			x.highs[i] = max(x.highs[i], x.highs[i-1])
		}
	}
	return x
}

// rangeFinder is one thread's way into a rangeIndex.
type rangeFinder struct {
	*rangeIndex
	ranker      sorting.Ranker
	most, least []uint64 // of each probe row
}

func (f *rangeFinder) start(q inequalities, batch *vector.Batch) {
	if q.below != nil {
		f.most = f.ranker.Append(f.most[:0], highRank, batch.Columns[q.below.probe])
	}
	if q.above != nil {
		f.least = f.ranker.Append(f.least[:0], lowRank, batch.Columns[q.above.probe])
	}
}

func (f *rangeFinder) candidates(row int) []uint32 {
	first, end := 0, len(f.order)
	if f.lows != nil && f.most[row] < math.MaxUint64 {
		end = countBelow(f.lows, f.most[row]+1)
	}
	if f.highs != nil {
		first = countBelow(f.highs[:end], f.least[row])
	}
	return f.order[first:end]
}

// countBelow is a binary search without branches, which a processor could not predict.
func countBelow(sorted []uint64, limit uint64) (count int) {
	for left := len(sorted); left > 0; left /= 2 {
		count += (left - left/2) & -vector.Bit(sorted[count+left/2] < limit)
	}
	return count
}
