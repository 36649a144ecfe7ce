// This program loads a graph and ranks it, several times, and prints the seconds that each took. Bench.scala does the same on GraphX.
// Its arguments are the number of runs, the number of iterations, the file of edges, and a folder for the ranks.
package main

import (
	"context"
	"flag"
	"fmt"
	"strings"
	"time"

	"github.com/virga/virga"
	"github.com/virga/virga/graph"
)

func main() { virga.Main(run) }

func run(ctx context.Context, s *virga.Session) error {
	var runs, iterations int
	if _, err := fmt.Sscan(strings.Join(flag.Args(), " "), &runs, &iterations); err != nil || flag.NArg() != 4 {
		return fmt.Errorf("give the runs, the iterations, a file and a folder, not %q", flag.Args())
	}
	var ranks virga.PairRDD[int64, float64]
	for range runs {
		began := time.Now()
		g, err := graph.FromEdges(ctx, graph.ParseEdges(s.TextFile(flag.Arg(2))), struct{}{}, s.Parallelism())
		if err != nil {
			return err
		}
		loaded := time.Now()
		if ranks, err = g.PageRank(ctx, graph.PageRankOptions{Iterations: iterations}); err != nil {
			return err
		}
		if _, err := ranks.Count(ctx); err != nil {
			return err
		}
		fmt.Println(loaded.Sub(began).Seconds(), time.Since(loaded).Seconds())
	}
	return ranks.Map(func(r virga.Pair[int64, float64]) string { return fmt.Sprint(r.Key, r.Value) }).SaveAsTextFile(ctx, flag.Arg(3))
}
