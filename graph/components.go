package graph

import (
	"context"

	"github.com/virga/virga"
)

// ConnectedComponents returns, for each vertex, the least ID that edges join it to, whichever way they lead.
func (t topology) ConnectedComponents(ctx context.Context) (virga.PairRDD[int64, int64], error) {
	labels, err := t.run(ctx, t.ownIDs(), t.bareEdges(), rule[int64, none, int64]{
		send: func(e *Triplet[int64, none], out *Outbox[int64]) {
			if e.SrcValue < e.DstValue {
				out.ToDst(e.SrcValue)
			} else if e.DstValue < e.SrcValue {
				out.ToSrc(e.DstValue)
			}
		},
		merge: least,
		along: Either,
		update: func(_, label, lesser int64, hasMessage bool) (int64, bool) {
			if hasMessage {
				return lesser, true
			}
			return label, false
		},
	}, 0)
	return t.pairs(labels), err
}

func (t topology) ownIDs() virga.RDD[*column[int64]] {
	return t.shapes.Map(func(s any) *column[int64] { return &column[int64]{Values: s.(*shape).IDs} })
}

func least(a, b int64) int64 { return min(a, b) }

// member is a vertex in the search for strong components.
type member struct {
	// Color is the least ID that is known to reach it, of those that are not settled.
	Color int64
	// LeadsBack says that it reaches the vertex of that ID too.
	LeadsBack, IsSettled bool
}

// StronglyConnectedComponents returns, for each vertex, the least ID among those that it reaches and that reach it.
func (t topology) StronglyConnectedComponents(ctx context.Context) (virga.PairRDD[int64, int64], error) {
	type members = virga.RDD[*column[member]]
	start := t.mapVertices(t.bareVertices(), func(id int64, _ none) member { return member{Color: id} })
	settled, err := virga.Iterate(ctx, start, func(ctx context.Context, _ int, last members) (members, error) {
		if open, err := last.Filter(hasUnsettled).Count(ctx); open == 0 || err != nil {
			return last, err
		}
		// Each round settles at least the component of the least ID that is left.
		for _, phase := range []rule[member, none, int64]{trimming, coloring, tracingBack} {
			var err error
			if last, err = t.run(ctx, last, t.bareEdges(), phase, 0); err != nil {
				return last, err
			}
		}
		return t.mapVertices(last, settle), nil
	})
	return t.pairs(t.mapVertices(settled, func(_ int64, m member) int64 { return m.Color })), err
}

func hasUnsettled(c *column[member]) bool {
	for _, m := range c.Values {
		if !m.IsSettled {
			return true
		}
	}
	return false
}

func isOpen(e *Triplet[member, none]) bool {
	return !e.SrcValue.IsSettled && !e.DstValue.IsSettled && e.Src != e.Dst
}

// trimming settles the vertices that are on no cycle, as they lack a way in or a way out.
var trimming = rule[member, none, int64]{
	send: func(e *Triplet[member, none], out *Outbox[int64]) {
		if isOpen(e) {
			out.ToSrc(wayOut)
			out.ToDst(wayIn)
		}
	},
	merge: func(a, b int64) int64 { return a | b },
	along: always,
	update: func(_ int64, m member, ways int64, _ bool) (member, bool) {
		isAlone := !m.IsSettled && ways != wayIn|wayOut
		m.IsSettled = m.IsSettled || isAlone
		return m, isAlone
	},
}

const (
	wayIn = 1 << iota
	wayOut
)

var coloring = rule[member, none, int64]{
	send: func(e *Triplet[member, none], out *Outbox[int64]) {
		if isOpen(e) && e.SrcValue.Color < e.DstValue.Color {
			out.ToDst(e.SrcValue.Color)
		}
	},
	merge: least,
	along: Out,
	update: func(_ int64, m member, color int64, hasMessage bool) (member, bool) {
		if hasMessage {
			m.Color = color
		}
		return m, hasMessage
	},
}

var tracingBack = rule[member, none, int64]{
	send: func(e *Triplet[member, none], out *Outbox[int64]) {
		src, dst := e.SrcValue, e.DstValue
		if isOpen(e) && src.Color == dst.Color && !src.LeadsBack && (dst.LeadsBack || dst.Color == e.Dst) {
			out.ToSrc(dst.Color)
		}
	},
	merge: least,
	along: In,
	update: func(_ int64, m member, _ int64, hasMessage bool) (member, bool) {
		m.LeadsBack = m.LeadsBack || hasMessage
		return m, hasMessage
	},
}

func settle(id int64, m member) member {
	if m.IsSettled || m.LeadsBack || m.Color == id {
		return member{Color: m.Color, IsSettled: true}
	}
	return member{Color: id}
}
