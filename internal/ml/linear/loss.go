package linear

import (
	"math"

	"github.com/virga/virga/internal/ml/dataset"
)

// loss is what a model is charged for its margins, of which a block has a column for each output.
type loss interface {
	// differentiate replaces each margin by the derivative of the weighted loss. It returns that loss, and its derivative by the shape.
	differentiate(b *dataset.Block, margins []float64, shape float64) (loss, byShape float64)
}

type binomial struct{}

func (binomial) differentiate(b *dataset.Block, margins []float64, _ float64) (loss, _ float64) {
	// Rows of weight 1 share a logarithm, which would otherwise be half of the work.
	product := 1.0
	for row, margin := range margins {
		weight, label, size := b.Weight(row), b.Labels[row], math.Abs(margin)
		odds := math.Exp(-size)
		if weight != 1 {
			loss += weight * math.Log1p(odds)
		} else if product *= 1 + odds; product > math.MaxFloat64/2 {
			loss, product = loss+math.Log(product), 1
		}
		loss += weight * ((size+margin)/2 - label*margin)
		margins[row] = weight * (0.5 + math.Copysign(1/(1+odds)-0.5, margin) - label)
	}
	return loss + math.Log(product), 0
}

type multinomial struct{}

func (multinomial) differentiate(b *dataset.Block, margins []float64, _ float64) (loss, _ float64) {
	for row, label := range b.Labels {
		greatest, sum := math.Inf(-1), 0.0
		for i := row; i < len(margins); i += b.Rows {
			greatest = max(greatest, margins[i])
		}
		weight, own := b.Weight(row), int(label)*b.Rows+row
		shortfall := greatest - margins[own]
		for i := row; i < len(margins); i += b.Rows {
			margins[i] = math.Exp(margins[i] - greatest)
			sum += margins[i]
		}
		for i, scale := row, weight/sum; i < len(margins); i += b.Rows {
			margins[i] *= scale
		}
		margins[own] -= weight
		loss += weight * (shortfall + math.Log(sum))
	}
	return loss, 0
}

// squared is half the squared error, in some unit of the label.
type squared struct{ Unit float64 }

func (s squared) differentiate(b *dataset.Block, margins []float64, _ float64) (loss, _ float64) {
	for row, margin := range margins {
		miss := margin - b.Labels[row]/s.Unit
		margins[row] = b.Weight(row) * miss
		loss += margins[row] * miss / 2
	}
	return loss, 0
}

// huber is Owen's form of Huber's loss, which fits the errors' scale too. The shape is its logarithm, so it needs no bound.
type huber struct{ Unit, Epsilon float64 }

func (h huber) differentiate(b *dataset.Block, margins []float64, shape float64) (loss, byShape float64) {
	scale := math.Exp(shape)
	for row, margin := range margins {
		weight, miss := b.Weight(row), margin-b.Labels[row]/h.Unit
		slope := min(max(miss/scale, -h.Epsilon), h.Epsilon)
		margins[row] = weight * slope
		ofScale := weight * scale * (1 - slope*slope) / 2
		loss, byShape = loss+ofScale+weight*slope*miss, byShape+ofScale
	}
	return loss, byShape
}
