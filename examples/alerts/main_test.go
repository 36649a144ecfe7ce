package main

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/virga/virga/internal/rdd/rddtest"
)

func TestWatch(t *testing.T) {
	requests := rddtest.File(t, `{"time":"2026-01-01T10:00:05Z","service":"cart","status":503}
{"time":"2026-01-01T10:00:40Z","service":"cart","status":200}
{"time":"2026-01-01T10:00:41Z","service":"search","status":200}
{"time":"2026-01-01T10:01:31Z","service":"search","status":500}
`)
	ctx, s, out := t.Context(), rddtest.Session(t, "local[2]", "spark.sql.session.timeZone=UTC"), t.TempDir()
	query, err := watch(ctx, s, filepath.Dir(requests), out)
	if err != nil {
		t.Fatal(err)
	}
	if err := query.CatchUp(ctx); err != nil {
		t.Fatal(err)
	}
	alerts, err := s.Read("csv").Load(out).Collect(ctx)
	if got := fmt.Sprint(alerts, err, query.Stop(ctx)); got != "[[2026-01-01T10:00:00.000Z cart 1 2]] <nil> <nil>" {
		t.Errorf("got %s", got)
	}
}
