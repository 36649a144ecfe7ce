package main

import (
	"fmt"
	"testing"

	"github.com/virga/virga/internal/rdd/rddtest"
)

func TestTheHeaviestPenaltyLearnsNothing(t *testing.T) {
	accounts := "plan,years,tickets,label\nfree,,0,0\n"
	for i := range 200 {
		years, tickets := i%7, i%5
		accounts += fmt.Sprintf("%s,%d,%d,%d\n", []string{"free", "team", "corp"}[i%3], years, tickets, min(max(tickets-years, 0), 1))
	}
	choice, err := learn(t.Context(), rddtest.Session(t, "local[2]"), rddtest.File(t, accounts))
	if err != nil || choice.Metrics[choice.Best] < 0.99 || choice.Metrics[2] != 0.5 {
		t.Errorf("got %v, %v", choice.Metrics, err)
	}
}
