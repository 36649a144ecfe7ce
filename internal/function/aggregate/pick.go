package aggregate

import (
	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/memory"
)

// preference says whether row i of a should replace row j of b, which came earlier.
type preference func(a *vector.Vector, i int, b *vector.Vector, j int) bool

func preferLess(a *vector.Vector, i int, b *vector.Vector, j int) bool {
	return vector.Compare(a, i, b, j) < 0
}

func preferGreater(a *vector.Vector, i int, b *vector.Vector, j int) bool {
	return vector.Compare(a, i, b, j) > 0
}

func preferEarlier(*vector.Vector, int, *vector.Vector, int) bool { return false }
func preferLater(*vector.Vector, int, *vector.Vector, int) bool   { return true }

// picker keeps one value of any type for each group.
type picker struct {
	// A group's state is its row in kept. Row 0 is the NULL of the groups that have none.
	states[uint32]
	kept      *vector.Vector
	prefer    preference
	skipNulls bool

	// winners are the rows of the current batch that will be kept. Each is
	// copied once, at the batch's end, however often its group changed its mind.
	winners []uint32
}

func newPicker(account *memory.Account, t types.Type, prefer preference, skipNulls bool) *picker {
	return &picker{states: states[uint32]{account: account}, kept: vector.NewIn(account, t), prefer: prefer, skipNulls: skipNulls}
}

func (p *picker) Resize(groups int) {
	if len(p.of) == 0 || groups == 0 {
		p.kept.Reset(1)
		p.kept.SetNull(0)
	}
	p.states.Resize(groups)
}

func (p *picker) Update(groups []uint32, args []*vector.Vector) error {
	p.pick(groups, args[0], nil)
	return nil
}

// pick considers the rows of values, but for those that present marks as false.
func (p *picker) pick(groups []uint32, values *vector.Vector, present []bool) {
	stored := uint32(p.kept.Len())
	p.winners = p.winners[:0]
	for i, g := range groups {
		if present != nil && !present[i] || p.skipNulls && values.IsNull(i) {
			continue
		}
		switch row := p.of[g]; {
		case row >= stored:
			if winner := &p.winners[row-stored]; p.prefer(values, i, values, int(*winner)) {
				*winner = uint32(i)
			}
		case row == 0 || p.prefer(values, i, p.kept, int(row)):
			p.of[g] = stored + uint32(len(p.winners))
			p.winners = append(p.winners, uint32(i))
		}
	}
	p.keepWinners(values)
}

func (p *picker) keepWinners(values *vector.Vector) {
	p.kept.AppendRows(values, p.winners)
	if p.kept.Len() > 2*len(p.of)+vector.BatchSize {
		p.dropReplaced()
	}
}

func (p *picker) dropReplaced() {
	live := vector.NewIn(p.account, p.kept.Type)
	live.AppendValue(nil)
	live.AppendRows(p.kept, p.of)
	for g, row := range p.of {
		if row != 0 {
			p.of[g] = uint32(g + 1)
		}
	}
	p.kept.Release()
	p.kept = live
}

func (p *picker) StateTypes() []types.Type { return []types.Type{p.kept.Type, types.Boolean} }

func (p *picker) State(first int, out []*vector.Vector) error {
	present := vector.Values[bool](out[1])
	for i := range present {
		present[i] = p.of[first+i] != 0
	}
	return p.Result(first, out[0])
}

func (p *picker) Merge(groups []uint32, state []*vector.Vector) error {
	p.pick(groups, state[0], vector.Values[bool](state[1]))
	return nil
}

func (p *picker) Result(first int, out *vector.Vector) error {
	out.Gather(p.kept, p.of[first:][:out.Len()])
	return nil
}

func (p *picker) Release() {
	p.states.Release()
	p.kept.Release()
}
