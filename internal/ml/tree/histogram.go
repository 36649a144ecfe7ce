package tree

import (
	"iter"

	"github.com/virga/virga/internal/ml/dataset"
	"github.com/virga/virga/internal/rdd"
)

// rules are what all jobs of a fit know.
type rules struct {
	Measure            measure
	Columns            []column
	MinRows, MinWeight float64
	MinGain            float64
}

// round is one job, which finds the best splits of some open nodes.
type round struct {
	Rules rdd.Broadcast[rules]
	// Routes has each tree's way to its open nodes, which may be empty.
	Routes []route
	// Choices has the columns that each open node may split.
	Choices [][]int32
}

// size returns that of a node's histograms: the stats of all its rows, and then those of each bin of each of its columns.
func (r *rules) size(columns []int32) int {
	bins := 1
	for _, c := range columns {
		bins += r.Columns[c].Bins
	}
	return bins * r.Measure.width()
}

// counter gives the histograms of the open nodes that a partition's rows reach.
func (r round) counter() func(iter.Seq[binned]) iter.Seq[dataset.Keyed] {
	return func(runs iter.Seq[binned]) iter.Seq[dataset.Keyed] {
		c, histograms := counter{rules: r.Rules.Value()}, map[int][]float64{}
		var router router
		for b := range runs {
			for tree, way := range r.Routes {
				if len(way) == 0 {
					continue
				}
				router.follow(&b, way, 0, router.drawn(&b, tree), func(t *turn, rows []int32) {
					open := int(t.Open)
					if histograms[open] == nil {
						histograms[open] = make([]float64, c.size(r.Choices[open]))
					}
					c.add(histograms[open], &b, tree, rows, r.Choices[open])
				})
			}
		}
		return dataset.ByKey(histograms)
	}
}

type counter struct {
	rules
	entries []entry
	counts  []float64
}

// entry is what a row adds to a bin.
type entry struct {
	row, class           int32
	weight, sum, squares float64
}

func (c *counter) add(histograms []float64, b *binned, tree int, rows, columns []int32) {
	m, width := c.Measure, c.Measure.width()
	entries, total := c.gather(b, tree, rows), histograms[:width]
	for i, e := range entries {
		if total[e.class] += e.weight; m.Classes == 0 {
			total[1], total[2] = total[1]+e.sum, total[2]+e.squares
		}
		if m.IsWeighted {
			total[width-1] += c.counts[i]
		}
	}
	histograms = histograms[width:]
	for _, column := range columns {
		bins := b.column(int(column))
		if m.Classes == 0 {
			addLabels(histograms, width, bins, entries)
		} else {
			addClasses(histograms, width, bins, entries)
		}
		if m.IsWeighted {
			for i, row := range rows {
				histograms[(int(bins[row])+1)*width-1] += c.counts[i]
			}
		}
		histograms = histograms[c.Columns[column].Bins*width:]
	}
}

func (c *counter) gather(b *binned, tree int, rows []int32) []entry {
	entries, counts := dataset.Resize(&c.entries, len(rows)), dataset.Resize(&c.counts, len(rows))
	for i, row := range rows {
		e, weight := &entries[i], 1.0
		if b.Draws != nil {
			weight = float64(b.Draws[tree*b.Rows+int(row)])
		}
		if b.Weights != nil {
			counts[i], weight = weight, weight*b.Weights[row]
		}
		if label := b.Labels[row]; c.Measure.Classes == 0 {
			e.sum, e.squares = weight*label, weight*label*label
		} else {
			e.class = int32(label)
		}
		e.row, e.weight = row, weight
	}
	return entries
}

func addClasses(histogram []float64, width int, bins []uint16, entries []entry) {
	for i := range entries {
		e := &entries[i]
		histogram[int(bins[e.row])*width+int(e.class)] += e.weight
	}
}

func addLabels(histogram []float64, width int, bins []uint16, entries []entry) {
	for i := range entries {
		e := &entries[i]
		stats := (*[regressionStats]float64)(histogram[int(bins[e.row])*width:])
		stats[0] += e.weight
		stats[1] += e.sum
		stats[2] += e.squares
	}
}
