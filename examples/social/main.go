// Social describes a network of who follows whom. Each line of the file is an edge: two numbers, with spaces between them.
//
//	go run ./examples/social [-top 10] FILE
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/virga/virga"
	"github.com/virga/virga/graph"
)

func main() {
	top := flag.Int("top", 10, "how many users to print")
	virga.Main(func(ctx context.Context, s *virga.Session) error {
		if flag.NArg() != 1 {
			return errors.New("name one file of edges")
		}
		return describe(ctx, s.TextFile(flag.Arg(0)), *top, os.Stdout)
	})
}

type user struct {
	Rank float64
	// Group is the least ID that any chain of follows, either way, joins the user to.
	Group int64
	// Fans are the followers of a lower rank.
	Fans int64
}

func describe(ctx context.Context, lines virga.RDD[string], top int, out io.Writer) error {
	users, err := graph.FromEdges(ctx, graph.ParseEdges(lines), user{})
	if err != nil {
		return err
	}
	ranks, err := users.PageRank(ctx, graph.PageRankOptions{Tolerance: 1e-5})
	if err != nil {
		return err
	}
	groups, err := users.ConnectedComponents(ctx)
	if err != nil {
		return err
	}
	users = users.JoinVertices(ranks, withRank).JoinVertices(groups, withGroup).Cache()
	fans := users.AggregateMessages(admire, func(a, b int64) int64 { return a + b })
	best, err := users.JoinVertices(fans, withFans).Vertices().Top(ctx, top, byRank)
	for _, u := range best {
		if _, err := fmt.Fprintf(out, "user %d: rank %.2f, group %d, fans %d\n", u.Key, u.Value.Rank, u.Value.Group, u.Value.Fans); err != nil {
			return err
		}
	}
	return err
}

func withRank(_ int64, u user, rank virga.Optional[float64]) user { u.Rank = rank.Value; return u }
func withGroup(_ int64, u user, group virga.Optional[int64]) user { u.Group = group.Value; return u }
func withFans(_ int64, u user, fans virga.Optional[int64]) user   { u.Fans = fans.Value; return u }

func admire(follow *graph.Triplet[user, struct{}], out *graph.Outbox[int64]) {
	if follow.SrcValue.Rank < follow.DstValue.Rank {
		out.ToDst(1)
	}
}

func byRank(a, b virga.Pair[int64, user]) int {
	return cmp.Or(cmp.Compare(a.Value.Rank, b.Value.Rank), cmp.Compare(b.Key, a.Key))
}
