package main

import (
	"strings"
	"testing"

	"github.com/virga/virga/internal/rdd/rddtest"
)

func TestDescribesTheBest(t *testing.T) {
	lines := rddtest.Session(t, "local[2]").TextFile(rddtest.File(t, "# follows\n2 1\n3 1\n8 9\n"))
	// Before they are scaled to add up to 5, the ranks are 0.15 + 0.85 × 0.15 for each follower.
	const want = "user 1: rank 1.79, group 1, fans 2\nuser 9: rank 1.23, group 8, fans 1\nuser 2: rank 0.66, group 1, fans 0\n"
	var got strings.Builder
	if err := describe(t.Context(), lines, 3, &got); got.String() != want {
		t.Errorf("got %s, %v", &got, err)
	}
}
