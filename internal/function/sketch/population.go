package sketch

import (
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/function"
)

type percentileRule struct {
	at                             fractions
	weighted, descending, discrete bool
}

func (rule *percentileRule) begin() summary {
	return &population{percentileRule: rule, limit: firstCondensing}
}

// population holds all values of a group. Those that repeat are counted now and then, so that few distinct ones take little room.
type population struct {
	*percentileRule
	singles []float64
	runs    []run
	limit   int // of singles and runs together
}

type run struct {
	value float64
	count int64
}

const firstCondensing = 1 << 14

func (p *population) size() int { return 8*cap(p.singles) + 16*cap(p.runs) }

func (p *population) add(r *function.Row) error {
	count := int64(1)
	if p.weighted {
		if count = r.Long(2); r.IsNull(2) {
			return nil
		} else if count < 0 {
			return negativeFrequency.New("The frequency of a value must not be negative, but it is %d.", count)
		}
	}
	p.put(run{position(r), count})
	return nil
}

func (p *population) put(r run) {
	if r.count == 1 && !math.IsNaN(r.value) {
		if len(p.singles) == cap(p.singles) { // Growing by a quarter, as append does, copies each value five times.
			p.singles = slices.Grow(p.singles, len(p.singles)+1)
		}
		p.singles = append(p.singles, r.value)
	} else if r.count > 0 {
		p.runs = append(p.runs, r)
	}
	if len(p.singles)+len(p.runs) >= p.limit {
		p.condense()
	}
}

// condense counts equal values. Where that saves little, the next attempt comes much later.
func (p *population) condense() {
	if len(p.runs) < p.limit/8 && !oftenRepeat(p.singles) {
		p.limit *= 4
		return
	}
	runs := p.sorted()
	if len(runs) > p.limit/2 {
		p.limit *= 32
		return
	}
	p.singles, p.runs = p.singles[:0], runs
}

// oftenRepeat guesses from a sample whether counting could halve the values, which it reorders.
// If each came twice, the sample would have about 32 repeats.
func oftenRepeat(values []float64) bool {
	sample := values[:min(8*int(math.Sqrt(float64(len(values)))), len(values))]
	for i := range sample {
		j := i + rand.IntN(len(values)-i)
		values[i], values[j] = values[j], values[i]
	}
	sample = slices.Sorted(slices.Values(sample))
	return len(sample)-len(slices.Compact(sample)) >= 16
}

// sorted returns the distinct values in order.
func (p *population) sorted() []run {
	singles, counted := slices.Clone(p.singles), slices.Clone(p.runs)
	slices.Sort(singles)
	slices.SortFunc(counted, func(a, b run) int { return vector.CompareFloats(a.value, b.value) })
	var runs []run
	for len(singles)+len(counted) > 0 {
		var next run
		if len(singles) == 0 || len(counted) > 0 && counted[0].value <= singles[0] {
			next, counted = counted[0], counted[1:]
		} else {
			next, singles = run{singles[0], 1}, singles[1:]
		}
		if last := len(runs) - 1; last >= 0 && vector.CompareFloats(runs[last].value, next.value) == 0 {
			runs[last].count += next.count
		} else {
			runs = append(runs, next)
		}
	}
	return runs
}

func (p *population) state() ([]byte, error) {
	w := make(words, 0, 8+8*len(p.singles)+16*len(p.runs)).withInt(int64(len(p.runs)))
	for _, r := range p.runs {
		w = w.withFloat(r.value).withInt(r.count)
	}
	for _, value := range p.singles {
		w = w.withFloat(value)
	}
	return w, nil
}

func (p *population) merge(state []byte) error {
	w := words(state)
	for range w.int() {
		p.put(run{w.float(), w.int()})
	}
	p.singles = slices.Grow(p.singles, min(len(w)/8, p.limit))
	for len(w) > 0 {
		p.put(run{w.float(), 1})
	}
	return nil
}

// ranked returns the number of values, and a function that finds one by its place in ascending order.
func (p *population) ranked() (int64, func(rank int64) float64) {
	if len(p.runs) == 0 {
		values := slices.Clone(p.singles)
		return int64(len(values)), func(rank int64) float64 { return nthLeast(values, int(rank)) }
	}
	runs, total := p.sorted(), int64(0)
	for i := range runs {
		total += runs[i].count
		runs[i].count = total
	}
	return total, func(rank int64) float64 {
		return runs[min(sort.Search(len(runs), func(i int) bool { return runs[i].count > rank }), len(runs)-1)].value
	}
}

func (p *population) result(out *vector.Vector, row int) error {
	count, ascending := p.ranked()
	if count == 0 {
		out.SetNull(row)
		return nil
	}
	at := func(rank float64) float64 {
		if p.descending {
			return ascending(count - 1 - int64(rank))
		}
		return ascending(int64(rank))
	}
	p.at.set(out, row, func(fraction float64) float64 {
		if p.discrete {
			return at(max(math.Ceil(float64(count)*fraction), 1) - 1)
		}
		place := float64(float64(count-1) * fraction)
		below, above := math.Floor(place), math.Ceil(place)
		low, high := at(below), at(above)
		if below == above || low == high {
			return low
		}
		return float64((above-place)*low) + float64((place-below)*high)
	})
	return nil
}

// nthLeast returns what would be values[n] after sorting, in linear time. It reorders the values, which hold no NaN.
func nthLeast(values []float64, n int) float64 {
	for len(values) > 1 {
		pivot := values[rand.IntN(len(values))]
		split := moveAhead(values, pivot)
		if split == 0 { // The pivot is the least, and only taking out its equals makes progress.
			if math.IsInf(pivot, 1) {
				return pivot
			}
			if split = moveAhead(values, math.Nextafter(pivot, math.Inf(1))); n < split {
				return pivot
			}
		}
		if n < split {
			values = values[:split]
		} else {
			values, n = values[split:], n-split
		}
	}
	return values[0]
}

// moveAhead puts the values below a bound first, and counts them. It has no branch to mispredict.
func moveAhead(values []float64, bound float64) (count int) {
	for i, value := range values {
		values[i], values[count] = values[count], value
		count += vector.Bit(value < bound)
	}
	return count
}
