package incremental

import (
	"slices"

	"github.com/virga/virga/internal/sql/plan"
)

// with computes a CTE of a stream once, since its operators' states must change once.
func (p *Plan) with(n *plan.With) flow {
	c := &cte{With: n, flow: p.compile(n.Definition)}
	p.ctes = append(p.ctes, c)
	f := p.compile(n.Body)
	body := f.rows
	f.rows = func() plan.Node {
		definition := c.rows()
		if c.isStream {
			definition = p.keep(plan.Select(definition, n.Definition.Output())).as(n.Definition.Output())
		}
		c.definition = definition
		defer func() { c.definition = nil }()
		return &plan.With{ID: n.ID, Name: n.Name, Definition: definition, Body: body()}
	}
	return f
}

func (p *Plan) cteOf(n plan.Node) *cte {
	ref, ok := n.(*plan.CTERef)
	if at := slices.IndexFunc(p.ctes, func(c *cte) bool { return ok && c.ID == ref.ID }); at >= 0 {
		return p.ctes[at]
	}
	return nil
}

func (p *Plan) isStreamByName(n plan.Node) bool { return p.cteOf(n) != nil && p.cteOf(n).isStream }

func (p *Plan) reference(n *plan.CTERef) flow {
	defined := p.cteOf(n).flow
	f := flow{rows: func() plan.Node { return n }, isStream: defined.isStream, changes: defined.changes, hasWatermark: defined.hasWatermark, times: eventTimes{}}
	for i, source := range n.Sources {
		if time, ok := defined.times[source]; ok {
			f.times[n.Columns[i].ID] = time
		}
	}
	return f
}

// whole returns a part of the plan with the CTEs that it may read, so that it can run alone.
func (p *Plan) whole(part plan.Node) plan.Node {
	for _, c := range slices.Backward(p.ctes) {
		if c.definition != nil {
			part = &plan.With{ID: c.ID, Name: c.Name, Definition: c.definition, Body: part}
		}
	}
	return part
}
