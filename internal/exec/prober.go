package exec

import (
	"cmp"
	"slices"

	"github.com/virga/virga/internal/data/sqlerr"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/exec/hashtable"
	"github.com/virga/virga/internal/function/eval"
	"github.com/virga/virga/internal/sql/physical"
)

var tooManyRows = sqlerr.Condition{Name: "SCALAR_SUBQUERY_TOO_MANY_ROWS", SQLState: "21000"}

// prober matches one thread's probe rows against a table.
type prober struct {
	*join
	table            *joinTable
	finder           *hashtable.IndexFinder
	ranges           rangeFinder
	residual         *eval.Predicate
	operands, output *assembler

	batch                *vector.Batch
	keys                 []*vector.Vector
	probeRows, buildRows []uint32
	marks                []bool // which of the batch's rows have a match
	unmatched            vector.Bitmap
}

func (j *join) newProber(table *joinTable) (p *prober, err error) {
	p = &prober{
		join: j, table: table, ranges: rangeFinder{rangeIndex: table.ranges}, output: j.newAssembler(table, j.node.Output), marks: make([]bool, vector.BatchSize),
		probeRows: make([]uint32, vector.BatchSize), buildRows: make([]uint32, vector.BatchSize),
	}
	if table.index != nil {
		p.finder = table.index.Finder()
	}
	if reads := j.residualColumns(); j.node.Residual != nil {
		p.operands = j.newAssembler(table, reads)
		p.residual, err = eval.CompilePredicate(j.node.Residual, reads, j.Env)
	}
	return p, err
}

// push joins a batch with the table. If the table is one of several parts of the
// build side, earlier carries the batch's matches from part to part, and last says whether it is the last.
func (p *prober) push(t *thread, batch *vector.Batch, earlier vector.Bitmap, last bool) (err error) {
	p.batch, p.marks = batch, p.marks[:batch.Rows]
	clear(p.marks)
	for row := range earlier.Rows() {
		p.marks[row] = true
	}
	ids := onlyGroup[:batch.Rows]
	if p.finder != nil {
		ids = p.finder.Find(at(batch.Columns, p.probe.keys, &p.keys))
	}
	p.ranges.start(p.inequalities, batch)
	unique := p.finder != nil && p.table.index.IsUnique()
	switch {
	case p.table.rows.Rows == 0:
	case p.residual == nil && !p.pairs && p.tracksProbe():
		for row, id := range ids {
			p.marks[row] = p.marks[row] || id != hashtable.Missing
		}
	case unique && p.residual == nil && p.unmatchedProbe && !p.tracksBuild() && earlier == nil:
		return p.padInPlace(t, ids)
	case unique:
		err = p.pairUnique(t, ids)
	default:
		err = p.pairAll(t, ids)
	}
	if err != nil || !p.tracksProbe() {
		return err
	}
	if last {
		return p.putOutProbeRows(t)
	}
	for row, matched := range p.marks {
		if matched {
			earlier.Set(row)
		}
	}
	return nil
}

// padInPlace is an outer join in which each probe row comes out once, so that its columns pass untouched.
func (p *prober) padInPlace(t *thread, ids []uint32) error {
	p.unmatched = append(p.unmatched[:0], make([]uint64, vector.BitmapWords(len(ids)))...)
	for row, id := range ids {
		missing := uint32(vector.Bit(id == hashtable.Missing))
		p.unmatched[row/64] |= uint64(missing) << (row % 64)
		ids[row] = id + missing // Missing wraps around to 0, which is some row.
	}
	pairs := pairing{rows: len(ids), probe: p.batch}
	if unmatched := p.unmatched.Count(); unmatched < len(ids) {
		p.table.index.ToRows(ids)
		if pairs.buildRows = ids; unmatched > 0 {
			pairs.unmatched = p.unmatched
		}
	}
	return p.out(t, p.output.assemble(pairs))
}

func (p *prober) pairUnique(t *thread, ids []uint32) error {
	probeRows, n := p.probeRows[:len(ids)], 0
	for row, id := range ids {
		probeRows[n], ids[n] = uint32(row), id
		n += vector.Bit(id != hashtable.Missing)
	}
	p.table.index.ToRows(ids[:n])
	return p.settle(t, probeRows[:n], ids[:n])
}

func (p *prober) pairAll(t *thread, ids []uint32) error {
	probeRows, buildRows, n := p.probeRows[:vector.BatchSize], p.buildRows[:vector.BatchSize], 0
	for row, id := range ids {
		if id == hashtable.Missing {
			continue
		}
		candidates := p.table.allRows
		if p.finder != nil {
			candidates = p.table.index.Rows(id)
		} else if p.table.ranges != nil {
			candidates = p.ranges.candidates(row)
		}
		if !p.pairs && p.residual == nil {
			// A key's rows are all marked together, so one that is marked speaks for all.
			if !p.table.isMatched(candidates[0]) {
				p.table.markMatched(candidates)
			}
			continue
		}
		for _, candidate := range candidates {
			probeRows[n], buildRows[n] = uint32(row), candidate
			if n++; n < vector.BatchSize {
				continue
			}
			if err := cmp.Or(p.settle(t, probeRows, buildRows), t.interrupted()); err != nil {
				return err
			}
			if n = 0; !p.pairs && p.marks[row] {
				break
			}
		}
	}
	return p.settle(t, probeRows[:n], buildRows[:n])
}

// settle takes pairs whose keys are equal, and deals with those that pass the residual.
func (p *prober) settle(t *thread, probeRows, buildRows []uint32) error {
	if p.residual != nil && len(probeRows) > 0 {
		sel, err := p.residual.Select(p.operands.assemble(p.pairing(probeRows, buildRows)))
		if err != nil {
			return err
		}
		for i, pair := range sel {
			probeRows[i], buildRows[i] = probeRows[pair], buildRows[pair]
		}
		probeRows, buildRows = probeRows[:len(sel)], buildRows[:len(sel)]
	}
	if p.tracksBuild() {
		p.table.markMatched(buildRows)
	}
	if p.tracksProbe() {
		for _, row := range probeRows {
			if p.marks[row] && p.node.Kind == physical.ProbeSingle {
				return tooManyRows.New("A subquery that is used as an expression returned more than one row.")
			}
			p.marks[row] = true
		}
	}
	if !p.pairs || len(probeRows) == 0 {
		return nil
	}
	return p.out(t, p.output.assemble(p.pairing(probeRows, buildRows)))
}

func (p *prober) pairing(probeRows, buildRows []uint32) pairing {
	pairs := pairing{rows: len(probeRows), probe: p.batch, probeRows: probeRows, buildRows: buildRows}
	if len(probeRows) == p.batch.Rows && slices.Equal(probeRows, vector.AllRows(p.batch.Rows)) {
		pairs.probeRows = nil
	}
	return pairs
}

func (p *prober) putOutProbeRows(t *thread) error {
	if p.matchedProbe && p.unmatchedProbe {
		return p.out(t, p.output.assemble(pairing{rows: p.batch.Rows, probe: p.batch, marks: p.marks}))
	}
	rows, n := p.probeRows[:len(p.marks)], 0
	for row, matched := range p.marks {
		rows[n] = uint32(row)
		n += vector.Bit(matched == p.matchedProbe)
	}
	if n == 0 {
		return nil
	}
	return p.out(t, p.output.assemble(p.pairing(rows[:n], nil)))
}
