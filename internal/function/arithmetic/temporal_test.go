package arithmetic

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/function"
)

func TestShiftsByAConstantAgreeWithThoseByAColumn(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	zone, err := time.LoadLocation("America/St_Johns")
	if err != nil {
		t.Fatal(err)
	}
	for range 10000 {
		op, point := []operator{add, subtract}[random.IntN(2)], []types.Type{types.Timestamp, types.TimestampNTZ}[random.IntN(2)]
		kernel, err := op.shift(0, 1)(function.Site{Result: point, Env: function.Env{Zone: zone}, Try: true})
		if err != nil {
			t.Fatal(err)
		}
		instant, by := vector.Of(point, int64(random.Uint64())>>random.IntN(16)), vector.Of(dayTime, int64(random.Uint64())>>random.IntN(30))
		if random.IntN(2) == 0 {
			by = vector.Of(yearMonth, int32(random.Uint32())>>random.IntN(32))
		}
		moved := func() any {
			out := vector.New(point)
			out.Reset(1)
			if err := kernel([]*vector.Vector{instant, by}, out); err != nil {
				t.Fatal(err)
			}
			return out.Get(0)
		}
		want := moved()
		if by.Repeat(1); moved() != want {
			t.Fatalf("%v moved by %v is %v, want %v", instant.Get(0), by.Get(0), moved(), want)
		}
	}
}
