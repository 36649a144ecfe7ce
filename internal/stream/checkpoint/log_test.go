package checkpoint

import (
	"os"
	"testing"

	"github.com/virga/virga/internal/data/sqlerr"
)

func TestAFrozenRunStaysFencedAfterOthersHaveEnded(t *testing.T) {
	ctx, folder := t.Context(), t.TempDir()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	frozen, _, err := Open(ctx, folder, "frozen", Shape{})
	check(err)
	defer frozen.Close(ctx)
	frozen.lease.stop()
	<-frozen.lease.ended
	check(os.Remove(frozen.lease.place))
	for _, run := range []string{"second", "third", "fourth"} {
		l, _, err := Open(ctx, folder, run, Shape{})
		check(err)
		trim, err := l.Snapshot(ctx, Snapshot{})
		check(err)
		trim(ctx)
		l.Close(ctx)
		if len(l.claims) != 2 {
			t.Errorf("the %s run keeps the claims %v", run, l.claims)
		}
	}
	if err := frozen.Plan(ctx, &Plan{}); !sqlerr.Has(err, InUse) {
		t.Errorf("got %v", err)
	}
}
