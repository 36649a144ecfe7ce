package aggregate

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/function"
)

func TestTextExtremesAgreeWithThePicker(t *testing.T) {
	const groupCount = 300
	random := rand.New(rand.NewPCG(1, 1))
	for _, greatest := range []bool{false, true} {
		both := [...]function.Accumulator{newTextExtreme(nil, types.String, greatest), newTextExtreme(nil, types.String, greatest).picker}
		for range 30 {
			values, groups := vector.New(types.String), make([]uint32, 200)
			for i := range groups {
				if groups[i] = random.Uint32N(groupCount) >> random.IntN(6); random.IntN(5) == 0 {
					values.AppendValue(nil)
				} else {
					values.AppendValue(strings.Repeat("a", random.IntN(20)) + "\x00bé"[:random.IntN(5)])
				}
			}
			var results [2]*vector.Vector
			for i, a := range both {
				a.Resize(groupCount)
				results[i] = vector.New(types.String)
				results[i].Reset(groupCount)
				if a.Update(groups, []*vector.Vector{values}) != nil || a.Result(0, results[i]) != nil {
					t.Fatal("the accumulator failed")
				}
			}
			for g := range groupCount {
				if got, want := results[0].Get(g), results[1].Get(g); got != want {
					t.Fatalf("group %d has %q, want %q", g, got, want)
				}
			}
		}
	}
}
