package ml

import (
	"fmt"
	"slices"
	"strings"
)

// Must returns a Param.Check from a test, and the words for what passes it.
func Must[T any](wanted string, passes func(T) bool) func(T) string {
	return func(value T) string {
		if passes(value) {
			return ""
		}
		return wanted
	}
}

// AtLeast returns a Param.Check of a lower bound.
func AtLeast[T int | float64](least T) func(T) string {
	return func(value T) string {
		if value >= least {
			return ""
		}
		return fmt.Sprint("at least ", least)
	}
}

// Between returns a Param.Check of a closed range.
func Between[T int | float64](least, most T) func(T) string {
	return func(value T) string {
		if value >= least && value <= most {
			return ""
		}
		return fmt.Sprint("from ", least, " to ", most)
	}
}

// OneOf returns a Param.Check of some words.
func OneOf(words ...string) func(string) string {
	return func(value string) string {
		if slices.Contains(words, value) {
			return ""
		}
		return "one of " + strings.Join(words, ", ")
	}
}

// The params that many classes have.
var (
	InputCol         = Param[string]{Name: "inputCol", Required: true}
	OutputCol        = Param[string]{Name: "outputCol", DefaultFor: func(uid string) string { return uid + "__output" }}
	FeaturesCol      = Param[string]{Name: "featuresCol", Default: "features"}
	LabelCol         = Param[string]{Name: "labelCol", Default: "label"}
	WeightCol        = Param[string]{Name: "weightCol", Optional: true}
	PredictionCol    = Param[string]{Name: "predictionCol", Default: "prediction"}
	RawPredictionCol = Param[string]{Name: "rawPredictionCol", Default: "rawPrediction"}
	ProbabilityCol   = Param[string]{Name: "probabilityCol", Default: "probability"}
)
