package container

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/virga/virga/internal/conf"
	"github.com/virga/virga/internal/data/sqlerr"
)

// WorkerEnv begins the keys of workers' variables.
const WorkerEnv = "spark.executorEnv."

// Keys begin those that have no effect where there are no containers.
var Keys = []string{
	WorkerEnv, pythonMemory.Name, DriverCores.Name, Driver.overhead.Name, Driver.minOverhead.Name, Worker.overhead.Name, Worker.minOverhead.Name,
}

// DriverCores are those of a driver's container.
var DriverCores = conf.Declare("spark.driver.cores", 1, conf.Int(1, conf.MaxCores))

var pythonMemory = conf.Declare("spark.executor.pyspark.memory", 0, SizeOrMebibytes)

// Role has the keys that exist for both the driver and the workers.
type Role struct {
	overhead, minOverhead conf.Key[int64]
	overheadFactor        conf.Key[float64]
}

// The roles.
var Driver, Worker = declareRole("spark.driver."), declareRole("spark.executor.")

func declareRole(prefix string) *Role {
	return &Role{
		overhead:       conf.Declare(prefix+"memoryOverhead", 0, SizeOrMebibytes),
		minOverhead:    conf.Declare(prefix+"minMemoryOverhead", 384*Mebibyte, SizeOrMebibytes),
		overheadFactor: conf.Declare(prefix+"memoryOverheadFactor", 0, conf.Float(0, 100)),
	}
}

// WithUnit gives a bare number the unit that Spark takes it to have.
func WithUnit(text, unit string) string {
	if _, err := strconv.Atoi(text); err == nil && text != "0" {
		return text + unit
	}
	return text
}

// SizeOrMebibytes reads a size whose unit may be left out.
func SizeOrMebibytes(text string) (int64, error) { return conf.Size(WithUnit(text, "m")) }

// Vocabulary has the beginnings of a manager's keys.
type Vocabulary struct {
	// Own keys have no effect with other masters. Of these, those that are declared or in Families are read.
	Own, Families []string
	// Refused keys are those without whose effect a job would not do what was asked, with the reasons.
	Refused map[string]string
}

// Check refuses, or warns of, each of the manager's keys that nothing reads.
func (v Vocabulary) Check(values conf.Values, warn func(string)) error {
	declared := conf.Declared()
	for _, key := range slices.Sorted(maps.Keys(values)) {
		begins := func(beginning string) bool { return strings.HasPrefix(key, beginning) }
		for beginning, reason := range v.Refused {
			if begins(beginning) {
				return conf.InvalidValue.New("%s is not supported: %s.", key, reason)
			}
		}
		if slices.ContainsFunc(v.Own, begins) && !slices.ContainsFunc(v.Families, begins) && !slices.Contains(declared, key) {
			warn("The setting " + key + " has no effect." + sqlerr.DidYouMean(sqlerr.NearMisses(key, declared)))
		}
	}
	return values.Check()
}
