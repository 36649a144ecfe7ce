package graph

import (
	"iter"

	"github.com/virga/virga"
)

// AggregateMessages calls send with each triplet, and merges the messages that each vertex gets. Those that get none are left out.
// Send must not keep its arguments. Merge must be associative and commutative.
func (g Graph[V, E]) AggregateMessages[M any](send func(*Triplet[V, E], *Outbox[M]), merge func(a, b M) M) virga.PairRDD[int64, M] {
	return g.aggregate(g.vertices, g.edges, send, merge)
}

func (t topology) aggregate[V, E, M any](vertices virga.RDD[*column[V]], edges virga.RDD[*column[E]], send func(*Triplet[V, E], *Outbox[M]), merge func(a, b M) M) virga.PairRDD[int64, M] {
	mail := exchange(compute(sending[V, E, M]{send, merge, always}, t.view(vertices, edges)...), t.parts)
	return virga.AsPairs(compute(listingMail[M]{merge}, t.shapes, mail))
}

// OutDegrees returns how many edges leave each vertex that has any.
func (t topology) OutDegrees() virga.PairRDD[int64, int64] {
	return t.degrees(func(_ *Triplet[none, none], out *Outbox[int64]) { out.ToSrc(1) })
}

// InDegrees returns how many edges reach each vertex that has any.
func (t topology) InDegrees() virga.PairRDD[int64, int64] {
	return t.degrees(func(_ *Triplet[none, none], out *Outbox[int64]) { out.ToDst(1) })
}

// Degrees returns the sum of both.
func (t topology) Degrees() virga.PairRDD[int64, int64] {
	return t.degrees(func(_ *Triplet[none, none], out *Outbox[int64]) {
		out.ToSrc(1)
		out.ToDst(1)
	})
}

func (t topology) degrees(send func(*Triplet[none, none], *Outbox[int64])) virga.PairRDD[int64, int64] {
	return t.aggregate(t.bareVertices(), t.bareEdges(), send, add)
}

func add(a, b int64) int64 { return a + b }

// Outbox takes the messages of one edge.
type Outbox[M any] struct {
	src, dst      int32
	own, mirrored mailboxes[M]
}

// ToSrc sends a message to the edge's source.
func (o *Outbox[M]) ToSrc(message M) { o.own.put(o.src, message) }

// ToDst sends a message to the edge's destination.
func (o *Outbox[M]) ToDst(message M) { o.mirrored.put(o.dst, message) }

// mailboxes merge the messages for each of some vertices.
type mailboxes[M any] struct {
	messages []M
	isFull   []bool
	merge    func(a, b M) M
}

func newMailboxes[M any](count int, merge func(a, b M) M) mailboxes[M] {
	return mailboxes[M]{make([]M, count), make([]bool, count), merge}
}

func (b *mailboxes[M]) put(place int32, message M) {
	if b.isFull[place] {
		message = b.merge(b.messages[place], message)
	}
	b.messages[place], b.isFull[place] = message, true
}

// open lets the package's algorithms build a message in place.
func (b *mailboxes[M]) open(place int32) *M {
	b.isFull[place] = true
	return &b.messages[place]
}

// fromOwner is the sender of a parcel whose places are those of the vertices themselves.
const fromOwner = -1

// parcel is the messages that one partition has for the vertices of another.
type parcel[M any] struct {
	From     int
	Messages []M
	// Places are along the route to the sender. They are nil if every place has a message.
	Places []int32
}

// parcel packs the mailboxes between two places.
func (b *mailboxes[M]) parcel(sender int, from, to int32) *parcel[M] {
	p, count := &parcel[M]{From: sender, Messages: b.messages[from:to]}, 0
	for _, isFull := range b.isFull[from:to] {
		if isFull {
			count++
		}
	}
	if count == len(p.Messages) {
		return p
	}
	p.Messages, p.Places = make([]M, 0, count), make([]int32, 0, count)
	for i, isFull := range b.isFull[from:to] {
		if isFull {
			p.Messages, p.Places = append(p.Messages, b.messages[from+int32(i)]), append(p.Places, int32(i))
		}
	}
	return p
}

type sending[V, E, M any] struct {
	Send  func(*Triplet[V, E], *Outbox[M])
	Merge func(a, b M) M
	Along Direction
}

func (k sending[V, E, M]) apply(in []any) iter.Seq[virga.Pair[int, *parcel[M]]] {
	require(k.Send != nil && k.Merge != nil)
	w := viewOf[V, E](in)
	t, out := new(Triplet[V, E]), &Outbox[M]{own: newMailboxes(len(w.IDs), k.Merge), mirrored: newMailboxes(len(w.MirrorIDs), k.Merge)}
	for v, id := range w.IDs {
		mayRun, needsDst := k.Along.given(k.Along == always || w.own.Active[v])
		for e := w.Starts[v]; mayRun && e < w.Starts[v+1]; e++ {
			if m := w.Targets[e]; !needsDst || w.mirrored.Active[m] {
				*t = Triplet[V, E]{id, w.MirrorIDs[m], w.own.Values[v], w.mirrored.Values[m], w.edgeValues[e]}
				out.src, out.dst = int32(v), m
				k.Send(t, out)
			}
		}
	}
	return func(yield func(virga.Pair[int, *parcel[M]]) bool) {
		post := func(part int, p *parcel[M]) bool { return len(p.Messages) == 0 || yield(to(part, p)) }
		goesOn := post(w.Part, out.own.parcel(fromOwner, 0, int32(len(w.IDs))))
		for owner := 0; goesOn && owner < len(w.Routes); owner++ {
			goesOn = post(owner, out.mirrored.parcel(w.Part, w.Bounds[owner], w.Bounds[owner+1]))
		}
	}
}

// receive merges the parcels that a partition has been sent.
func receive[M any](s *shape, parcels any, merge func(a, b M) M) mailboxes[M] {
	boxes := newMailboxes(len(s.IDs), merge)
	for _, p := range parcels.([]*parcel[M]) {
		for i, message := range p.Messages {
			place := int32(i)
			if p.Places != nil {
				place = p.Places[i]
			}
			if p.From != fromOwner {
				place = s.Routes[p.From][place]
			}
			boxes.put(place, message)
		}
	}
	return boxes
}

type listingMail[M any] struct{ Merge func(a, b M) M }

func (k listingMail[M]) apply(in []any) iter.Seq[virga.Pair[int64, M]] {
	s := in[0].(*shape)
	boxes := receive(s, in[1], k.Merge)
	return func(yield func(virga.Pair[int64, M]) bool) {
		for v, id := range s.IDs {
			if boxes.isFull[v] && !yield(virga.Pair[int64, M]{Key: id, Value: boxes.messages[v]}) {
				return
			}
		}
	}
}
