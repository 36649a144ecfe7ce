package conf

import (
	"context"
	"maps"
	"slices"
	"strings"
)

// hadoopPrefix starts the keys that Spark passes on to Hadoop's stores.
const hadoopPrefix = "spark.hadoop."

// s3Settings are those beneath fs.s3a, or beneath fs.s3a.bucket.NAME, that have an effect.
var s3Settings = []string{
	"access.key", "secret.key", "session.token", "aws.credentials.provider",
	"endpoint", "endpoint.region", "region", "path.style.access", "connection.ssl.enabled",
}

// IsForStores reports whether a key says how to reach a store.
func IsForStores(key string) bool {
	name, isS3 := strings.CutPrefix(key, hadoopPrefix+"fs.s3a.")
	return isS3 && slices.ContainsFunc(s3Settings, func(setting string) bool {
		return name == setting || strings.HasPrefix(name, "bucket.") && strings.HasSuffix(name, "."+setting)
	})
}

type storesKey struct{}

// ForStores returns the settings of stores, by Hadoop's names for them. They may be secret.
func (v Values) ForStores() Values { return v.Family(hadoopPrefix) }

// WithStores returns a context that carries the settings of stores. That keeps them out of plans and logs.
func WithStores(ctx context.Context, stores Values) context.Context {
	return context.WithValue(ctx, storesKey{}, stores)
}

// Stores returns the settings that a context carries, or nil.
func Stores(ctx context.Context) Values {
	stores, _ := ctx.Value(storesKey{}).(Values)
	return stores
}

// FirstWithPrefix returns, by its full name, a setting of stores that starts with one of some prefixes, or else "".
func (v Values) FirstWithPrefix(prefixes ...string) string {
	for _, name := range slices.Sorted(maps.Keys(v)) {
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			return hadoopPrefix + name
		}
	}
	return ""
}
