package virga

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/virga/virga/cluster"
)

// recorder is a local cluster that keeps a record of its application's failure.
type recorder struct {
	cluster.Manager
	failure error
}

func (r *recorder) RecordFailure(cause error) { r.failure = cause }

func TestTheClusterHearsHowAProgramEnds(t *testing.T) {
	var r recorder
	cluster.Register("recorded", func(ctx context.Context, app cluster.Application) (_ cluster.Manager, err error) {
		app.Master = "local[1]"
		r.Manager, err = cluster.Open(ctx, app)
		return &r, err
	})
	for want, run := range map[string]func(context.Context, *Session) error{
		"<nil>":                    func(context.Context, *Session) error { return nil },
		"it gives up":              func(context.Context, *Session) error { return errors.New("it gives up") },
		"the program has panicked": func(context.Context, *Session) error { panic("a bug") },
	} {
		r.failure = nil
		func() {
			defer func() { _ = recover() }()
			_ = runInSession(map[string]string{"spark.master": "recorded", "spark.ui.enabled": "false"}, run)
		}()
		if got := fmt.Sprint(r.failure); got != want {
			t.Errorf("got %s; want %s", got, want)
		}
	}
}
