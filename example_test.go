package virga_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/virga/virga"
)

// A program calls [virga.Main], which makes the session from its flags. This one makes its own.
func Example() {
	ctx := context.Background()
	s, err := virga.NewSession(ctx, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = s.Close() }()

	sales, err := s.SQL(ctx, "FROM VALUES ('Oslo', 3), ('Lima', 4), ('Oslo', 5) AS sales(city, amount)")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(sales.GroupBy("city").Agg(virga.Expr("sum(amount)")).OrderBy("city").Collect(ctx))
	// Output: [[Lima 4] [Oslo 8]] <nil>
}

func ExampleRDD() {
	ctx := context.Background()
	s, err := virga.NewSession(ctx, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = s.Close() }()

	words := s.Parallelize([]string{"rain falls", "rain dries"}).FlatMap(strings.Fields)
	counts := words.MapToPair(func(word string) (string, int) { return word, 1 }).ReduceByKey(func(a, b int) int { return a + b })
	fmt.Println(counts.SortByKey().Collect(ctx))
	// Output: [{dries 1} {falls 1} {rain 2}] <nil>
}
