package arch

import (
	"math"
	"math/rand/v2"

	"github.com/tameez/tameez/internal/engine/tensor"
)

// byToken lists the weights that have a row for each token id.
func (c *Config) byToken() (params []*tensor.Param) {
	for _, t := range tensor.Order(c.Encoder()) {
		if op, embeds := t.Op.(tensor.Embed); embeds {
			switch op.By.Kind {
			case tensor.ID, tensor.PreviousID, tensor.WrappedID:
				params = append(params, op.Table)
			}
		}
	}
	if m, err := c.masker(); err == nil {
		params = append(params, m.maskedBias())
	}
	return params
}

func rowWidth(p *tensor.Param) int { return p.Size() / p.Shape[0] }

// rowView is a table whose rows lie in others, mostly in one that is too large to copy.
type rowView struct {
	large tensor.Values
	width int
	find  func(row int) (table tensor.Values, at int)
}

func (v rowView) Read(dst []float32, from int) {
	for len(dst) > 0 {
		table, row := v.find(from / v.width)
		column := from % v.width
		n := min(len(dst), v.width-column)
		table.Read(dst[:n], row*v.width+column)
		dst, from = dst[n:], from+n
	}
}

func (v rowView) Evict() { v.large.Evict() }

// grow adds rows to a table until it has p's shape. A new token starts as an average one, so that
// it upsets the model least, with a little noise to tell it from the other new ones.
func grow(old tensor.Values, rows int, p *tensor.Param, random *rand.Rand) tensor.Values {
	const noise = 0.1 // of each column's deviation
	width := rowWidth(p)
	means, deviations := sampleColumns(old, rows, width)
	added := make(tensor.Floats, p.Size()-rows*width)
	for i := range added {
		added[i] = float32(means[i%width] + noise*deviations[i%width]*random.NormFloat64())
	}
	var fresh tensor.Values = added
	return rowView{old, width, func(row int) (tensor.Values, int) {
		if row < rows {
			return old, row
		}
		return fresh, row - rows
	}}
}

// sampleColumns describes each column from evenly spaced rows.
func sampleColumns(table tensor.Values, rows, width int) (means, deviations []float64) {
	defer table.Evict()
	sample, row := min(rows, 512), make([]float32, width)
	means, deviations = make([]float64, width), make([]float64, width)
	for i := range sample {
		table.Read(row, int(int64(rows)*int64(i)/int64(sample))*width)
		for j, value := range row {
			means[j] += float64(value) / float64(sample)
			deviations[j] += float64(value) * float64(value) / float64(sample)
		}
	}
	for j, mean := range means {
		deviations[j] = math.Sqrt(max(deviations[j]-mean*mean, 0))
	}
	return means, deviations
}
