package graph

import (
	"context"
	"fmt"
	"slices"

	"github.com/virga/virga"
)

// LabelPropagation returns a community for each vertex. Each starts with its ID as its label. In each superstep all take the label that is
// commonest at the other ends of their edges, whichever way those lead; of several, the least. Labels need not settle, so there is a limit.
func (t topology) LabelPropagation(ctx context.Context, supersteps int) (virga.PairRDD[int64, int64], error) {
	if supersteps < 1 {
		return virga.PairRDD[int64, int64]{}, fmt.Errorf("LabelPropagation needs at least 1 superstep, not %d", supersteps)
	}
	labels, err := t.run(ctx, t.ownIDs(), t.bareEdges(), rule[int64, none, []int64]{
		send:  swapLabels,
		merge: concat,
		along: always,
		update: func(_, label int64, heard []int64, hasMessage bool) (int64, bool) {
			if !hasMessage {
				return label, false
			}
			next := commonest(heard)
			return next, next != label
		},
	}, supersteps)
	return t.pairs(labels), err
}

// swapLabels tells each end of an edge the other's label.
func swapLabels(e *Triplet[int64, none], out *Outbox[[]int64]) {
	src, dst := out.own.open(out.src), out.mirrored.open(out.dst)
	*src, *dst = append(*src, e.DstValue), append(*dst, e.SrcValue)
}

func concat(a, b []int64) []int64 { return append(a, b...) }

func commonest(labels []int64) (best int64) {
	slices.Sort(labels)
	most, run := 0, 0
	for i, label := range labels {
		if i > 0 && label != labels[i-1] {
			run = 0
		}
		if run++; run > most {
			best, most = label, run
		}
	}
	return best
}
