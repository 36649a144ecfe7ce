// Package conf declares the settings that are fixed when an application starts.
package conf

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/virga/virga/internal/data/sqlerr"
	"github.com/virga/virga/internal/memory"
)

// InvalidValue is the condition of a setting that cannot be read.
var InvalidValue = sqlerr.Condition{Name: "INVALID_CONF_VALUE", SQLState: "22022"}

// Values holds settings as the user wrote them, by key.
type Values map[string]string

// Key is a setting.
type Key[T any] struct {
	Name    string
	Default T
	parse   func(string) (T, error)
}

var checks = map[string]func(value string) error{}

// Declare adds a key. It is for a package-level variable.
func Declare[T any](name string, byDefault T, parse func(string) (T, error)) Key[T] {
	checks[name] = func(value string) error { _, err := parse(value); return err }
	return Key[T]{name, byDefault, parse}
}

// In returns the key's value among values that have passed Check.
func (k Key[T]) In(values Values) T { return k.Or(values, k.Default) }

// Or is In with another default.
func (k Key[T]) Or(values Values, byDefault T) T {
	if text, ok := values[k.Name]; ok {
		if value, err := k.parse(text); err == nil {
			return value
		}
	}
	return byDefault
}

// Declared returns the names of all keys, sorted.
func Declared() []string { return slices.Sorted(maps.Keys(checks)) }

// Check returns an error for the first declared key whose value cannot be read.
func (v Values) Check() error {
	for _, name := range slices.Sorted(maps.Keys(v)) {
		if check := checks[name]; check != nil {
			if err := check(v[name]); err != nil {
				return InvalidValue.New("Cannot set %s to '%s': %w.", name, Redact(name, v[name]), err)
			}
		}
	}
	return nil
}

// Family returns the settings whose keys have a beginning, by the rest of their keys.
func (v Values) Family(beginning string) map[string]string {
	members := map[string]string{}
	for key, value := range v {
		if rest, ok := strings.CutPrefix(key, beginning); ok {
			members[rest] = value
		}
	}
	return members
}

// Text takes any value.
func Text(text string) (string, error) { return text, nil }

// Bool reads true or false, in any case.
func Bool(text string) (bool, error) {
	if !strings.EqualFold(text, "true") && !strings.EqualFold(text, "false") {
		return false, errors.New("it must be true or false")
	}
	return strings.EqualFold(text, "true"), nil
}

// Int returns a parser of the whole numbers from least to most.
func Int(least, most int) func(string) (int, error) {
	return func(text string) (int, error) {
		n, err := strconv.Atoi(text)
		if err != nil || n < least || n > most {
			return 0, fmt.Errorf("it must be a whole number from %d to %d", least, most)
		}
		return n, nil
	}
}

// Float returns a parser of the numbers from least to most.
func Float(least, most float64) func(string) (float64, error) {
	return func(text string) (float64, error) {
		n, err := strconv.ParseFloat(text, 64)
		if err != nil || !(n >= least && n <= most) {
			return 0, fmt.Errorf("it must be a number from %v to %v", least, most)
		}
		return n, nil
	}
}

// Size reads a number of bytes, such as 512m, or 0.
func Size(text string) (int64, error) {
	if text == "0" {
		return 0, nil
	}
	return memory.ParseSize(text)
}

// Duration reads a time with its unit, such as 500ms, 30s, 2min, 1h or 7d.
func Duration(text string) (time.Duration, error) {
	d, err := time.ParseDuration(strings.NewReplacer("min", "m", "d", "h").Replace(text))
	if strings.HasSuffix(text, "d") {
		d *= 24
	}
	if err != nil || d < 0 {
		return 0, errors.New("it must be a number and a unit, as in 500ms or 30s")
	}
	return d, nil
}

// Choice returns a parser of some words, in any case, which gives them as they are spelt here.
func Choice(words ...string) func(string) (string, error) {
	return func(text string) (string, error) {
		if i := slices.IndexFunc(words, func(word string) bool { return strings.EqualFold(word, text) }); i >= 0 {
			return words[i], nil
		}
		return "", fmt.Errorf("it must be one of %s", strings.Join(words, ", "))
	}
}

// List reads values with commas between them.
func List(text string) ([]string, error) {
	items := strings.Split(text, ",")
	for i := range items {
		items[i] = strings.TrimSpace(items[i])
	}
	return slices.DeleteFunc(items, func(item string) bool { return item == "" }), nil
}
