package model

// Price says what each row with a known target costs as a yes and as a no, for one output against
// the rest. Class weights shift cost between the two, and leave the total as it was.
func (j Job) Price(e Examples, output int, visit func(row int, yes, no float64)) {
	favour := j.favour(output)
	var plain, weighted float64
	for r := range e.Targets.Rows() {
		if target := e.Targets.At(r, output); Known(target) {
			plain += e.Weight(r)
			weighted += e.Weight(r) * (favour*target + 1 - target)
		}
	}
	for r := range e.Targets.Rows() {
		if target := e.Targets.At(r, output); Known(target) && e.Weight(r) > 0 {
			weight := e.Weight(r) * plain / weighted
			visit(r, weight*favour*target, weight*(1-target))
		}
	}
}

// PriceRivals is Price for the classes of a softmax, each of which costs only as a yes.
func (j Job) PriceRivals(e Examples, visit func(row, class int, yes float64)) {
	each := func(see func(row, class int, cost float64)) {
		for cell, target := range e.Targets.Data {
			if row := cell / e.Targets.Columns; target*e.Weight(row) > 0 {
				see(row, cell%e.Targets.Columns, target*e.Weight(row))
			}
		}
	}
	var plain, weighted float64
	each(func(_, class int, cost float64) { plain, weighted = plain+cost, weighted+cost*j.favour(class) })
	each(func(row, class int, cost float64) { visit(row, class, cost*j.favour(class)*plain/weighted) })
}

func (j Job) favour(output int) float64 {
	if j.ClassWeights == nil {
		return 1
	}
	return j.ClassWeights[output]
}
