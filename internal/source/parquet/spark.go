package parquet

import (
	"errors"
	"slices"
	"strings"

	"github.com/virga/virga/internal/data/calendar"
	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/source/parquet/meta"
)

// What Spark notes in the footers that it writes.
const (
	sparkSchemaKey    = "org.apache.spark.sql.parquet.row.metadata"
	sparkVersionKey   = "org.apache.spark.version"
	legacyCalendarKey = "org.apache.spark.legacyDateTime"
	legacyInt96Key    = "org.apache.spark.legacyINT96"
)

// restoreSparkTypes puts back what only Spark's note has: the metadata of fields, and the types that are stored as others.
func restoreSparkTypes(t *types.Type, footer *meta.Footer) {
	note := string(footer.Bytes(footer.Properties[sparkSchemaKey]))
	if slices.ContainsFunc([]string{`"interval `, `"void"`, `"variant"`, `"udt"`, `"metadata":{"`}, func(sign string) bool { return strings.Contains(note, sign) }) {
		if described, err := types.FromJSON(note); err == nil {
			restoreDescribed(t, described)
		}
	}
}

func restoreDescribed(t *types.Type, described types.Type) {
	switch {
	case described.Kind == types.KindVariant && t.Kind == types.KindStruct,
		described.UDT != types.NoUDT && described.Unwrapped().Equal(*t),
		(described.IsANSIInterval() || described.Kind == types.KindNull) && widens(*t, described):
		*t = described
	case described.Kind == t.Kind && len(described.Fields) == len(t.Fields):
		for i, field := range described.Fields {
			if own := &t.Fields[i]; own.Name == field.Name {
				own.Metadata = field.Metadata
				restoreDescribed(&own.Type, field.Type)
			}
		}
	}
}

// usesJulianCalendar reports whether Spark wrote a column's early dates in the Julian calendar, as it did before 3.0.
func usesJulianCalendar(footer *meta.Footer, physical meta.Physical) bool {
	key, since := legacyCalendarKey, "3.0.0"
	if physical == meta.Int96 {
		key, since = legacyInt96Key, "3.1.0"
	}
	_, legacy := footer.Properties[key]
	version := footer.Bytes(footer.Properties[sparkVersionKey])
	return legacy || version != nil && string(version) < since
}

func rebaseDates(v *vector.Vector) error {
	dates := vector.Values[int32](v)
	for i, date := range dates {
		dates[i] = calendar.FromJulian(date)
	}
	return nil
}

func refuseEarlyTimestamps(v *vector.Vector) error {
	if slices.ContainsFunc(vector.Values[int64](v), func(micros int64) bool { return micros < calendar.Year1900 }) {
		return errors.New("timestamps before 1900 in Spark's legacy calendar are not supported")
	}
	return nil
}
