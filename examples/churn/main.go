// Churn learns which accounts leave, from a CSV file with the columns plan, years, tickets and label, and saves the best model.
//
//	go run ./examples/churn accounts.csv model
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"

	"github.com/virga/virga"
	"github.com/virga/virga/ml"
)

func main() {
	virga.Main(func(ctx context.Context, s *virga.Session) error {
		if flag.NArg() != 2 {
			return errors.New("give the path of the accounts, and a folder for the model")
		}
		choice, err := learn(ctx, s, flag.Arg(0))
		if err != nil {
			return err
		}
		stages := choice.Model.Stages()
		weights, err := stages[len(stages)-1].Get[ml.Vector](ctx, "coefficients")
		if err != nil {
			return err
		}
		fmt.Printf("penalty %g, area under the ROC %.3f, weights %.2f\n", penalties[choice.Best], choice.Metrics[choice.Best], weights.Slice())
		return choice.Model.Save(ctx, flag.Arg(1))
	})
}

var penalties = []float64{0.01, 0.1, 1}

func learn(ctx context.Context, s *virga.Session, path string) (ml.Choice, error) {
	accounts := s.Read("csv").Option("header", true).Option("mode", "FAILFAST").Schema("plan STRING, years DOUBLE, tickets INT, label INT").Load(path)
	search := ml.CrossValidator{Evaluator: ml.BinaryClassificationEvaluator{}}
	for _, penalty := range penalties {
		search.Candidates = append(search.Candidates, ml.Pipeline{
			ml.StringIndexer{InputCol: "plan", OutputCol: "plan_index", HandleInvalid: "keep"},
			ml.OneHotEncoder{InputCol: "plan_index", OutputCol: "plans"},
			ml.Imputer{InputCol: "years", OutputCol: "years", Strategy: "median"},
			ml.VectorAssembler{InputCols: []string{"plans", "years", "tickets"}, OutputCol: "features"},
			ml.LogisticRegression{RegParam: penalty, ElasticNetParam: 0.5},
		})
	}
	return search.Fit(ctx, accounts)
}
