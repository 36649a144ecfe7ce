package learners

import (
	"iter"
	"sync/atomic"

	"github.com/virga/virga/internal/bridge"
	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/ml"
	"github.com/virga/virga/internal/ml/als"
	"github.com/virga/virga/internal/ml/dataset"
	"github.com/virga/virga/internal/rdd"
	"github.com/virga/virga/internal/ship"
	"github.com/virga/virga/internal/sql/ast"
)

// factors are those of the users or of the items.
type factors struct {
	rows ast.Relation // of factorRow
	// advised is the last recommendations for all, as a client asks for them each time that it analyzes or runs their DataFrame.
	advised atomic.Pointer[advised]
}

type advised struct {
	count int
	rows  ast.Relation // of adviceRow
}

type factorRow struct {
	ID       int32     `virga:"id"`
	Features []float32 `virga:"features"`
}

type adviceRow struct {
	ID   int32
	Best []als.Pick
}

func (f *factors) keep(s ml.Session, blocks *rdd.Data[als.Factors]) (err error) {
	f.rows, err = bridge.FromValues(s.Context, rdd.FlatMap(blocks, func(block als.Factors) []factorRow {
		rows := make([]factorRow, len(block.IDs))
		for i, id := range block.IDs {
			rank := len(block.Values) / len(rows)
			rows[i] = factorRow{id, block.Values[i*rank:][:rank]}
		}
		return rows
	}))
	return err
}

// blocksOf reads a relation of factorRow in blocks of a size.
func (m alsModel) blocksOf(s ml.Session, relation ast.Relation, size int) (*rdd.Data[als.Factors], error) {
	rows, err := bridge.Values[factorRow](s.Context, s.Engine, relation)
	if err != nil {
		return nil, err
	}
	return rdd.MapPartitions(rows, ship.Bind(stacking{m.rank, size}, stacking.stacker)), nil
}

type stacking struct{ Rank, Size int }

func (s stacking) stacker() func(iter.Seq[factorRow]) iter.Seq[als.Factors] {
	return func(rows iter.Seq[factorRow]) iter.Seq[als.Factors] {
		return func(yield func(als.Factors) bool) {
			var block als.Factors
			for row := range rows {
				if len(row.Features) != s.Rank {
					dataset.Fail(ml.InvalidModel.New("The id %d has %d factors, and the rank is %d.", row.ID, len(row.Features), s.Rank))
				}
				if block.IDs, block.Values = append(block.IDs, row.ID), append(block.Values, row.Features...); len(block.IDs) < s.Size {
					continue
				}
				if !yield(block) {
					return
				}
				block = als.Factors{}
			}
			if block.IDs != nil {
				yield(block)
			}
		}
	}
}

// advice recommends targets to sources.
type advice struct {
	model                alsModel
	sources, targets     *factors
	sourceCol, targetCol string
}

func (a advice) forAll(c ml.Call) (_ any, err error) {
	var count int
	if err := c.Scan(&count); err != nil {
		return nil, err
	}
	last := a.sources.advised.Load()
	if last == nil || last.count != count {
		last = &advised{count: count}
		if last.rows, err = a.compute(c, a.sources.rows, count); err != nil {
			return nil, err
		}
		a.sources.advised.Store(last)
	}
	return a.named(last.rows), nil
}

func (a advice) forSubset(c ml.Call) (any, error) {
	var input ast.Relation
	var count int
	if err := c.Scan(&input, &count); err != nil {
		return nil, err
	}
	rows, err := c.Session.Frame(c.Params.Owner(), input)
	if err != nil {
		return nil, err
	}
	ids, err := rows.Column(a.sourceCol)
	if err != nil {
		return nil, err
	}
	wanted := &ast.Join{Kind: ast.Semi, Left: a.sources.rows, Right: rows.Select(ast.Named(ids.Expr, "wanted")), On: ast.Apply("=", ast.Column("id"), ast.Column("wanted"))}
	best, err := a.compute(c, wanted, count)
	return a.named(best), err
}

func (a advice) compute(c ml.Call, sources ast.Relation, count int) (ast.Relation, error) {
	if count < 1 {
		return nil, ml.InvalidParam.New("The method %s needs a number of recommendations that is at least 1, and not %d.", c.Name, count)
	}
	from, err := a.model.blocksOf(c.Session, sources, blockSize.In(c.Params))
	if err != nil {
		return nil, err
	}
	to, err := a.model.blocksOf(c.Session, a.targets.rows, blockSize.In(c.Params))
	if err != nil {
		return nil, err
	}
	return bridge.FromValues(c.Session.Context, rdd.FlatMap(als.Recommend(from, to, count), func(picks als.Picks) []adviceRow {
		rows := make([]adviceRow, len(picks.IDs))
		for i, id := range picks.IDs {
			rows[i] = adviceRow{id, picks.Best[i]}
		}
		return rows
	}))
}

// named gives a relation of adviceRow the names that the model's params have.
func (a advice) named(rows ast.Relation) ast.Relation {
	pick := types.Struct(types.Field{Name: a.targetCol, Type: types.Int, Nullable: true}, types.Field{Name: "rating", Type: types.Float, Nullable: true})
	return ast.Project(rows, ast.Named(ast.Column("ID"), a.sourceCol), ast.Named(&ast.Cast{Arg: ast.Column("Best"), To: types.Array(pick, true)}, "recommendations"))
}
