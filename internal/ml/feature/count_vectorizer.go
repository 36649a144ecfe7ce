package feature

import (
	"fmt"
	"math"

	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/ml"
	"github.com/virga/virga/internal/sql/ast"
)

// Below 1, the first three are shares: of the documents, or of one's words.
var (
	minDF     = ml.Param[float64]{Name: "minDF", Default: 1, Check: ml.AtLeast(0.0)}
	maxDF     = ml.Param[float64]{Name: "maxDF", Default: math.MaxInt64, Check: ml.AtLeast(0.0)}
	minTF     = ml.Param[float64]{Name: "minTF", Default: 1, Check: ml.AtLeast(0.0)}
	vocabSize = ml.Param[int]{Name: "vocabSize", Default: 1 << 18, Check: ml.Between(1, math.MaxInt32)}
)

func countOrShare(value float64, of int) float64 {
	if value >= 1 {
		return value
	}
	return value * float64(of)
}

func countVectorizer() *ml.Class {
	return estimator("CountVectorizer", fitCountVectorizer, loadData[countVectorizerModel], ml.InputCol, ml.OutputCol, minDF, maxDF, minTF, vocabSize, isBinary)
}

type countVectorizerModel struct {
	Vocabulary []string `virga:"vocabulary"`
}

// commonestWords lists each document's distinct words before all its words, so that one pass counts both.
const commonestWords = `
	SELECT word FROM (SELECT words, array_distinct(words) AS once FROM input) LATERAL VIEW posexplode(concat(once, words)) AS place, word
	WHERE word IS NOT NULL GROUP BY word HAVING count_if(place < size(once)) BETWEEN ? AND ?
	ORDER BY count_if(place >= size(once)) DESC, word LIMIT ?`

func fitCountVectorizer(s ml.Session, p ml.Params, rows *ml.Frame) (ml.Model, error) {
	input, err := wordsIn(rows, ml.InputCol.In(p))
	if err != nil {
		return nil, err
	}
	counted, documents := rows.Input, 0
	if min(minDF.In(p), maxDF.In(p)) >= 1 { // It matters only whether there are any.
		counted = &ast.Limit{Input: counted, Count: ast.Number(int32(1))}
	}
	if err := s.One(ast.Grouped(counted, nil, ast.Apply("count", &ast.Star{})), &documents); err != nil {
		return nil, err
	}
	least, most := countOrShare(minDF.In(p), documents), countOrShare(maxDF.In(p), documents)
	switch {
	case documents == 0:
		return nil, rows.Empty()
	case least > most:
		return nil, ml.InvalidParam.New("The `minDF` of %s stands for %v documents, which is more than the %v of its `maxDF`.", rows.Owner, least, most)
	}
	m := countVectorizerModel{[]string{}}
	words := rows.Select(ast.Named(input.Expr, "words"))
	err = s.Collect(ml.SQL(commonestWords, words, ast.Number(least), ast.Number(most), ast.Number(int32(vocabSize.In(p)))), &m.Vocabulary)
	return m, err
}

func (m countVectorizerModel) Save(ml.Params) ml.Saved { return ml.Data(m) }

func (m countVectorizerModel) Attribute(c ml.Call) (any, error) {
	return c.Among(map[string]any{"vocabulary": m.Vocabulary, "toString": fmt.Sprintf("CountVectorizerModel: uid=%s, vocabularySize=%d", c.Params.UID, len(m.Vocabulary))})
}

func (m countVectorizerModel) Transform(p ml.Params, rows *ml.Frame) error {
	input, err := wordsIn(rows, ml.InputCol.In(p))
	if err != nil {
		return err
	}
	kernel := &countingWords{Vocabulary: m.Vocabulary, Least: minTF.In(p), IsBinary: isBinary.In(p)}
	return rows.Add(ml.OutputCol.In(p), ml.Apply(kernel, types.Vector, input.Expr), ml.Group{Size: len(m.Vocabulary), Attributes: []ml.Attribute{}}.Metadata())
}

type countingWords struct {
	Vocabulary []string
	Least      float64
	IsBinary   bool
	places     map[string]int32
	counts     termCounts
}

func (k *countingWords) Compute(args []*vector.Vector, out *vector.Vector) error {
	if k.places == nil {
		k.places = placesIn(k.Vocabulary)
	}
	words := args[0].Children[0]
	for row := range out.Len() {
		length := 0
		for i := range elementsOf(args[0], row) {
			if place, ok := k.places[vector.Values[vector.View](words)[i].Text()]; ok && !words.IsNull(i) {
				k.counts.indices = append(k.counts.indices, place)
			}
			length++
		}
		k.counts.set(out, row, len(k.Vocabulary), countOrShare(k.Least, length), k.IsBinary)
	}
	return nil
}
