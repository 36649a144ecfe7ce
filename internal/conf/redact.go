package conf

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	secretNames = `secret|password|token|(?:access|encryption|account|storage|api|private)[._-]?key|credential`
	hidden      = "*********(redacted)"
)

var sensitive = regexp.MustCompile(`(?i)(?:executor|driver|appMaster)Env\.|` + secretNames)

// Redact returns a setting's value as it may be shown or logged.
func Redact(name, value string) string {
	if sensitive.MatchString(name) {
		return hidden
	}
	return value
}

// Redacted returns a copy without the secrets.
func (v Values) Redacted() Values {
	shown := Values{}
	for name, value := range v {
		shown[name] = Redact(name, value)
	}
	return shown
}

// textRule hides what follows its pattern's first group, up to its second.
type textRule struct {
	// One of these is in every text that matches. Looking for them is a hundred times as fast as the pattern.
	hints   []string
	pattern func() *regexp.Regexp
}

func newTextRule(pattern string, hints ...string) textRule {
	return textRule{hints, sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?is)` + pattern) })}
}

var secretHints = []string{"secret", "password", "token", "credential", "access", "encryption", "account", "storage", "api", "private"}

var textRules = []textRule{
	// password=x, as in a URL or a connection string.
	newTextRule(`((?:`+secretNames+`)[\w.]*=)[^\s&;'">][^\s&;'"]*()`, secretHints...),
	// password 'x', 'password' = "x" and password => 'x', as in SQL's options.
	newTextRule(`((?:`+secretNames+`)[\w.#]*(?:['"\x60]\s*(?:=>?|[,:]|\s)|\s*=>?|\s)\s*)(?:'(?:[^'\\]|\\.|'')*'|"(?:[^"\\]|\\.|"")*")()`, secretHints...),
	// password: x and password = x, as in a log.
	newTextRule(`((?:`+secretNames+`)(?::\s*|\s+=\s+))[^\s*'"(\x60][^\s,;}]*()`, secretHints...),
	newTextRule(`([?&](?:sig|[\w-]*signature)=)[^\s&'"]+()`, "sig"),
	newTextRule(`(://[^\s/:@]*:)[^\s@'"]*(@)`, "://"),
}

// RedactText hides the values that follow a secret's name in SQL, a message or a URL.
func RedactText(text string) string {
	lower := strings.ToLower(text)
	for _, rule := range textRules {
		if slices.ContainsFunc(rule.hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
			text = rule.pattern().ReplaceAllString(text, "${1}"+hidden+"${2}")
		}
	}
	return text
}
