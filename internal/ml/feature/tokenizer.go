package feature

import (
	"slices"
	"unicode/utf16"

	"github.com/virga/virga/internal/data/javaregex"
	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/ml"
	"github.com/virga/virga/internal/ml/linalg"
	"github.com/virga/virga/internal/sql/ast"
)

var (
	minTokenLength = ml.Param[int]{Name: "minTokenLength", Default: 1, Check: ml.AtLeast(0)}
	gaps           = ml.Param[bool]{Name: "gaps", Default: true}
	pattern        = ml.Param[string]{Name: "pattern", Default: spaces}
	toLowercase    = ml.Param[bool]{Name: "toLowercase", Default: true}
)

// The patterns that are matched without a regular expression.
const space, spaces = `\s`, `\s+`

func tokenizer() *ml.Class {
	tokenize := func(p ml.Params, rows *ml.Frame) error {
		return addTokens(p, rows, &tokenizing{Pattern: space, AtGaps: true}, true)
	}
	return transformer("Tokenizer", tokenize, ml.InputCol, ml.OutputCol)
}

func regexTokenizer() *ml.Class {
	tokenize := func(p ml.Params, rows *ml.Frame) error {
		if _, err := javaregex.Compile(pattern.In(p)); err != nil {
			return ml.InvalidParam.New("The `pattern` of %s is no regular expression: %w", rows.Owner, err)
		}
		return addTokens(p, rows, &tokenizing{Pattern: pattern.In(p), AtGaps: gaps.In(p), MinLength: minTokenLength.In(p)}, toLowercase.In(p))
	}
	return transformer("RegexTokenizer", tokenize, ml.InputCol, ml.OutputCol, minTokenLength, gaps, pattern, toLowercase)
}

func addTokens(p ml.Params, rows *ml.Frame, kernel *tokenizing, lowers bool) error {
	input, err := rows.Typed(ml.InputCol.In(p), "strings", types.String.Equal)
	if err != nil {
		return err
	}
	if lowers {
		input.Expr = ast.Apply("lower", input.Expr)
	}
	kernel.Owner, kernel.Column = rows.Owner, input.Name
	return rows.Add(ml.OutputCol.In(p), ml.Apply(kernel, types.Array(types.String, true), input.Expr), "")
}

type tokenizing struct {
	Owner, Column, Pattern string
	AtGaps                 bool // the pattern matches what is between tokens
	MinLength              int  // in units of UTF-16, as Java counts

	matcher *javaregex.Matcher `ship:"-"`
	bounds  [][2]int
	tokens  []string
}

func (k *tokenizing) Compute(args []*vector.Vector, out *vector.Vector) error {
	texts := vector.Values[vector.View](args[0])
	for row := range out.Len() {
		if args[0].IsNull(row) {
			return ml.Found(k.Owner, "NULL", k.Column, ml.DropOrFill)
		}
		whole := texts[row].Text()
		if err := k.match(whole); err != nil {
			return err
		}
		k.cut(whole)
		setStrings(out, row, slices.DeleteFunc(k.tokens, k.isShort))
	}
	return nil
}

// match finds the bounds of all matches.
func (k *tokenizing) match(whole string) (err error) {
	if k.bounds = k.bounds[:0]; k.Pattern == space || k.Pattern == spaces {
		for i := range len(whole) {
			switch last := len(k.bounds) - 1; {
			case whole[i] != ' ' && (whole[i] < '\t' || whole[i] > '\r'):
			case k.Pattern == spaces && last >= 0 && k.bounds[last][1] == i:
				k.bounds[last][1]++
			default:
				k.bounds = append(k.bounds, [2]int{i, i + 1})
			}
		}
		return nil
	}
	if k.matcher == nil {
		if k.matcher, err = javaregex.Compile(k.Pattern); err != nil {
			return err
		}
	}
	for k.matcher.Reset(whole); k.matcher.Find(); {
		start, end := k.matcher.Bounds()
		k.bounds = append(k.bounds, [2]int{start, end})
	}
	return k.matcher.Err()
}

// cut takes the matches, or what Java's split leaves: no empty token before an empty match at the start, and none at the end.
func (k *tokenizing) cut(whole string) {
	from := 0
	k.tokens = k.tokens[:0]
	for _, match := range k.bounds {
		if !k.AtGaps {
			k.tokens = append(k.tokens, whole[match[0]:match[1]])
		} else if match[1] > 0 {
			k.tokens, from = append(k.tokens, whole[from:match[0]]), match[1]
		}
	}
	if k.AtGaps {
		for k.tokens = append(k.tokens, whole[from:]); from > 0 && len(k.tokens) > 0 && k.tokens[len(k.tokens)-1] == ""; {
			k.tokens = k.tokens[:len(k.tokens)-1]
		}
	}
}

func (k *tokenizing) isShort(token string) bool {
	length := 0
	for _, r := range token {
		if length += utf16.RuneLen(r); length >= k.MinLength {
			return false
		}
	}
	return length < k.MinLength
}

// setStrings copies some strings to a row of a column of arrays.
func setStrings(out *vector.Vector, row int, words []string) {
	views := linalg.NewElements[vector.View](out, row, len(words))
	for i, word := range words {
		views[i] = out.Children[0].Heap.AddString(word)
	}
}
