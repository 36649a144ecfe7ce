// Alerts watches a folder for JSON files of requests, with the fields time, service and status. For each minute in
// which over a tenth of a service's requests failed, it adds a row to a folder of CSV files. It goes on where it was stopped.
//
//	go run ./examples/alerts requests/ alerts/
package main

import (
	"context"
	"errors"
	"flag"
	"path/filepath"
	"time"

	"github.com/virga/virga"
	f "github.com/virga/virga/functions"
)

func main() {
	virga.Main(func(ctx context.Context, s *virga.Session) error {
		if flag.NArg() != 2 {
			return errors.New("give the folder of the requests, and one for the alerts")
		}
		query, err := watch(ctx, s, flag.Arg(0), flag.Arg(1))
		if err != nil {
			return err
		}
		return query.Wait(ctx)
	})
}

func watch(ctx context.Context, s *virga.Session, in, out string) (*virga.Query, error) {
	requests := s.ReadStream("json").Schema("time TIMESTAMP, service STRING, status INT").Load(in)
	minutes := requests.WithWatermark("time", 30*time.Second).
		GroupBy(f.Window(virga.Col("time"), "1 minute"), "service").
		Agg(f.CountIf(virga.Col("status").Ge(500)).As("failed"), f.Count(virga.Col("*")).As("requests"))
	alerts := minutes.Where(virga.Expr("failed > requests / 10")).Select("window.start", "service", "failed", "requests")
	return alerts.WriteStream("csv").Checkpoint(filepath.Join(out, "_checkpoint")).Start(ctx, out)
}
