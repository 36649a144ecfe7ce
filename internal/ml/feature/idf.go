package feature

import (
	"fmt"
	"math"

	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/ml"
	"github.com/virga/virga/internal/ml/linalg"
)

// maxTerms keeps the counts of each core within 128 MiB.
const maxTerms = 1 << 24

var minDocFreq = ml.Param[int]{Name: "minDocFreq", Check: ml.AtLeast(0)}

func idf() *ml.Class {
	return estimator("IDF", fitIDF, loadData[idfModel], ml.InputCol, ml.OutputCol, minDocFreq)
}

type idfModel struct {
	IDF     linalg.Vector `virga:"idf"`
	DocFreq []int64       `virga:"docFreq"`
	NumDocs int64         `virga:"numDocs"`
}

func fitIDF(s ml.Session, p ml.Params, rows *ml.Frame) (ml.Model, error) {
	input, err := rows.Vectors(ml.InputCol.In(p))
	if err != nil {
		return nil, err
	}
	f := &frequencies{Features: rows.FiniteFeatures(input).UpTo(maxTerms)}
	if err := s.Fold(rows.Select(input.Expr), f); err != nil {
		return nil, err
	}
	if f.Documents == 0 {
		return nil, rows.Empty()
	}
	weights := make([]float64, len(f.Counts))
	for i, count := range f.Counts {
		if count < int64(minDocFreq.In(p)) {
			f.Counts[i] = 0
		} else {
			weights[i] = math.Log(float64(f.Documents+1) / float64(count+1))
		}
	}
	return idfModel{linalg.Dense(weights), f.Counts, f.Documents}, nil
}

// frequencies is the fold of how many documents have each term.
type frequencies struct {
	Features  ml.Features
	Documents int64
	Counts    []int64
}

func (f *frequencies) count(documents int64) {
	if f.Documents += documents; len(f.Counts) < f.Features.Size {
		f.Counts = make([]int64, f.Features.Size)
	}
}

func (f *frequencies) Add(columns []*vector.Vector, rows int) error {
	for row := range rows {
		v, err := f.Features.Alike(columns[0], row)
		if err != nil {
			return err
		}
		f.count(1)
		for i, value := range v.Stored() {
			f.Counts[i] += int64(vector.Bit(value > 0))
		}
	}
	return nil
}

func (f *frequencies) Merge(fold ml.Fold) error {
	other := fold.(*frequencies)
	if err := f.Features.Merge(other.Features); err != nil {
		return err
	}
	f.count(other.Documents)
	for i, count := range other.Counts {
		f.Counts[i] += count
	}
	return nil
}

func (m idfModel) Save(ml.Params) ml.Saved { return ml.Data(m) }

func (m idfModel) Attribute(c ml.Call) (any, error) {
	text := fmt.Sprintf("IDFModel: uid=%s, numDocs=%d, numFeatures=%d", c.Params.UID, m.NumDocs, m.IDF.Size)
	return c.Among(map[string]any{"idf": m.IDF, "docFreq": m.DocFreq, "numDocs": m.NumDocs, "toString": text})
}

func (m idfModel) Transform(p ml.Params, rows *ml.Frame) error {
	return addScaled(p, rows, nil, m.IDF.Slice())
}
