package conf

import (
	"slices"
	"strings"
)

// confined has the beginnings of keys, by the scheme of the masters that they are for.
var confined = map[string][]string{}

// Confine says that the keys with some beginnings, declared or not, are for masters of one scheme, whose manager
// warns of those that it ignores. It is for a package's init function.
func Confine(scheme string, beginnings ...string) { confined[scheme] = beginnings }

// IsHeeded reports whether anything reads a key, when an application has a master.
func IsHeeded(key, master string) bool {
	heeded := checks[key] != nil
	for scheme, beginnings := range confined {
		if slices.ContainsFunc(beginnings, func(beginning string) bool { return strings.HasPrefix(key, beginning) }) {
			if master == scheme || strings.HasPrefix(master, scheme+":") {
				return true
			}
			heeded = false
		}
	}
	return heeded
}
