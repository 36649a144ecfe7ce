package learners

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/virga/virga/internal/ml"
)

type regressionSummary struct {
	summary
	model linearModel
	// inflations is that of linear.Regression.
	inflations []float64
	sums       memo[[]regressionSums]
}

// regressionSums are weighted, but for the count of the rows that have weight.
type regressionSums struct {
	Count                               int64
	Weight, SquaredWeight               float64
	Squared, Absolute, Lowest, Highest  float64 // of the residuals
	SquaredLabels, Scattered, Explained float64
}

func (s *regressionSummary) Attribute(c ml.Call) (any, error) {
	values := s.plain()
	if values["residuals"] = ml.SQL("SELECT label - prediction AS residuals FROM input", s.scored(s.prediction)); values[c.Name] != nil {
		return values[c.Name], nil
	}
	const query = `
		SELECT count_if(weight > 0) AS count, sum(weight) AS weight, sum(weight * weight) AS squaredWeight,
			sum(weight * miss * miss) AS squared, sum(weight * abs(miss)) AS absolute, min(sqrt(weight) * miss) AS lowest, max(sqrt(weight) * miss) AS highest,
			sum(weight * label * label) AS squaredLabels, sum(weight * pow(label - mean, 2)) AS scattered, sum(weight * pow(prediction - mean, 2)) AS explained
		FROM (SELECT *, label - prediction AS miss FROM input), (SELECT try_divide(sum(weight * label), sum(weight)) AS mean FROM input)
		HAVING sum(weight) > 0`
	rows, err := s.sums.get(func() (rows []regressionSums, err error) {
		err = c.Session.Collect(ml.SQL(query, s.scored(s.prediction)), &rows)
		return rows, err
	})
	if len(rows) == 0 {
		return nil, cmp.Or(err, s.errEmpty())
	}
	sums, estimates, spread := rows[0], s.model.Coefficients.Slice(), rows[0].SquaredLabels
	if fitIntercept.In(s.params) {
		// Spark takes the unbiased variance of weighted rows, times one less than their weight.
		estimates, spread = append(estimates, s.model.Intercept), sums.Scattered*(sums.Weight-1)/(sums.Weight-sums.SquaredWeight/sums.Weight)
	}
	freedom := sums.Count - int64(len(estimates))
	if c.Name == "coefficientStandardErrors" || c.Name == "tValues" || c.Name == "pValues" {
		return s.significance(c, estimates, sums.Squared, float64(freedom))
	}
	unexplained := sums.Squared / spread
	return c.Among(map[string]any{
		"numInstances": sums.Count, "degreesOfFreedom": freedom, "devianceResiduals": []float64{sums.Lowest, sums.Highest},
		"meanSquaredError": sums.Squared / sums.Weight, "rootMeanSquaredError": math.Sqrt(sums.Squared / sums.Weight),
		"meanAbsoluteError": sums.Absolute / sums.Weight, "explainedVariance": sums.Explained / sums.Weight,
		"r2": 1 - unexplained, "r2adj": 1 - unexplained*float64(freedom+int64(s.model.Coefficients.Size))/float64(freedom),
	})
}

func (s *regressionSummary) significance(c ml.Call, estimates []float64, squaredResiduals, freedom float64) (any, error) {
	if s.inflations == nil {
		return nil, ml.InvalidParam.New("There are no %s: only the training summary of the normal solver has them, with no L1 penalty and features that are independent.", c.Name)
	}
	var errors, ts, ps []float64
	for i, estimate := range estimates {
		errors = append(errors, math.Sqrt(s.inflations[i]*squaredResiduals/freedom))
		if ts, ps = append(ts, estimate/errors[i]), append(ps, math.NaN()); freedom > 0 && !math.IsNaN(ts[i]) {
			ps[i] = 2 * distuv.StudentsT{Sigma: 1, Nu: freedom}.Survival(math.Abs(ts[i]))
		}
	}
	return c.Among(map[string]any{"coefficientStandardErrors": errors, "tValues": ts, "pValues": ps})
}
