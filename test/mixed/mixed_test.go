//go:build soak

// Package mixed runs SQL, RDDs and a stream side by side on one cluster, whose workers keep being killed.
package mixed

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/virga/virga"
	"github.com/virga/virga/internal/rdd/rddtest"
)

var (
	duration = flag.Duration("duration", 20*time.Minute, "how long the work goes on")
	seed     = flag.Uint64("seed", 1, "of the work, and of the moments of the kills")
)

func TestMain(m *testing.M) {
	virga.ServeIfWorker()
	m.Run()
}

// kind is work whose size is n, and whose answer is known.
type kind func(ctx context.Context, s *virga.Session, n int64, folder string) error

func sumBelow(n int64) int64 { return n * (n - 1) / 2 }

func expect(ctx context.Context, s *virga.Session, sql string, want ...any) error {
	frame, err := s.SQL(ctx, sql)
	if err != nil {
		return err
	}
	rows, err := frame.Collect(ctx)
	if err != nil || fmt.Sprint(rows) != fmt.Sprint([][]any{want}) {
		return fmt.Errorf("%s gives %v, %w; want %v", sql, rows, err, want)
	}
	return nil
}

func joins(ctx context.Context, s *virga.Session, n int64, _ string) error {
	return expect(ctx, s, fmt.Sprintf("SELECT count(*), sum(b.id) FROM range(%d) a JOIN range(%[1]d) b ON string(a.id) = string(%[1]d - 1 - b.id)", n), n, sumBelow(n))
}

func ranks(ctx context.Context, s *virga.Session, n int64, _ string) error {
	return expect(ctx, s, fmt.Sprintf("SELECT sum(r) FROM (SELECT rank() OVER (PARTITION BY id %% 4 ORDER BY -id) AS r FROM range(%d))", 4*n), 4*sumBelow(n+1))
}

func writes(ctx context.Context, s *virga.Session, n int64, folder string) error {
	rows := s.Numbers(0, n).Select("id", virga.Expr("id % 3 AS part"))
	if err := rows.Write("parquet").Mode(virga.Overwrite).PartitionBy("part").Save(ctx, folder); err != nil {
		return err
	}
	return expect(ctx, s, fmt.Sprintf("SELECT count(DISTINCT id), sum(id) FROM parquet.`%s`", folder), n, sumBelow(n))
}

func add(a, b int64) int64 { return a + b }

func reducesACache(ctx context.Context, s *virga.Session, n int64, _ string) error {
	sums := s.Range(0, n, 1, 6).MapToPair(func(i int64) (int64, int64) { return i / 2, i }).ReduceByKey(add).Cache()
	defer sums.Unpersist()
	for range 3 {
		if got, err := sums.SortByKey().Values().Reduce(ctx, add); err != nil || got != sumBelow(n) {
			return fmt.Errorf("the numbers below %d add up to %d, %w", n, got, err)
		}
	}
	return nil
}

// killAWorker reports whether there was one.
func killAWorker(random *rand.Rand) bool {
	lists, _ := filepath.Glob("/proc/self/task/*/children")
	var pids []string
	for _, list := range lists {
		text, _ := os.ReadFile(list) // The thread may have ended.
		pids = append(pids, strings.Fields(string(text))...)
	}
	if len(pids) == 0 {
		return false
	}
	pid, err := strconv.Atoi(pids[random.IntN(len(pids))])
	return err == nil && syscall.Kill(pid, syscall.SIGKILL) == nil
}

func TestAnswersAreRightWhileWorkersDie(t *testing.T) {
	const inABatch, inAWindow = 500, 2000
	ctx, folder, end := t.Context(), t.TempDir(), time.Now().Add(*duration)
	s := rddtest.Session(t, "local-cluster[3,1,512]", "spark.sql.adaptive.coalescePartitions.minPartitionSize=64k")
	numbers := s.ReadStream("rate-micro-batch").Option("rowsPerBatch", inABatch).Option("advanceMillisPerBatch", 1000).Load()
	windows := numbers.WithWatermark("timestamp", time.Second).GroupBy(virga.Expr("window(timestamp, '4 seconds')"), virga.Expr("value % 10 AS digit")).
		Agg(virga.Expr("count(*) AS records"), virga.Expr("sum(value) AS total"))
	stream, err := windows.WriteStream("parquet").Every(100*time.Millisecond).Checkpoint(folder+"/checkpoint").Start(ctx, folder+"/windows")
	if err != nil {
		t.Fatal(err)
	}

	var working sync.WaitGroup
	repeat := func(name string, stream uint64, step func(*rand.Rand) error) {
		working.Go(func() {
			random, rounds := rand.New(rand.NewPCG(*seed, stream)), 0
			for ; time.Now().Before(end) && !t.Failed(); rounds++ {
				if err := step(random); err != nil {
					t.Errorf("%s, round %d: %v", name, rounds, err)
				}
			}
			t.Logf("%s: %d", name, rounds)
		})
	}
	for i, work := range []struct {
		name string
		run  kind
	}{{"joins", joins}, {"windows", ranks}, {"writes", writes}, {"RDDs", reducesACache}} {
		repeat(work.name, uint64(i+1), func(random *rand.Rand) error {
			return work.run(ctx, s, 1+random.Int64N(300_000), filepath.Join(folder, "table"))
		})
	}
	repeat("kills", 0, func(random *rand.Rand) error {
		time.Sleep(time.Second + time.Duration(random.Int64N(int64(6*time.Second))))
		if !killAWorker(random) {
			return fmt.Errorf("no worker has replaced those that were killed")
		}
		return nil
	})
	working.Wait()

	reports, err := stream.Progress(ctx)
	if err != nil || len(reports) == 0 || time.Since(reports[len(reports)-1].Began) > time.Minute {
		t.Fatalf("the stream has come to a halt: %v, %v", err, stream.Wait(ctx))
	}
	if err := stream.Stop(ctx); err != nil {
		t.Fatal(err)
	}
	// The windows that have closed hold each number below their end, once.
	t.Logf("batches: %d", reports[len(reports)-1].Batch)
	check := fmt.Sprintf("SELECT count(*) = 10 * max(unix_seconds(window.end)) DIV 4, min(records), max(records), sum(total) = sum(records) * (sum(records) - 1) DIV 2 FROM parquet.`%s/windows`", folder)
	if err := expect(ctx, s, check, true, inAWindow/10, inAWindow/10, true); err != nil {
		t.Error(err)
	}
}
