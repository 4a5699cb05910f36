package gbdt

import (
	"github.com/tameez/tameez/internal/engine/kernel"
)

const lanes = kernel.HistogramColumns

// panel is as many of a tree's strips as share a histogram, with each row's codes side by side.
type panel struct {
	strips []*strip
	// columns holds those of each strip that the tree may use.
	columns [][]*column
	rows    []kernel.Codes
	height  int
	missing bool
}

// paddedRows makes room for the eight rows at a time that gather reads.
func paddedRows(rows int) int { return (rows + 7) &^ 7 }

// arrange deals a tree's columns out to as many of the panels as they need.
func arrange(panels []panel, columns []*column) []panel {
	var strips []*strip
	members := map[*strip][]*column{}
	for _, c := range columns {
		if members[c.strip] == nil {
			strips = append(strips, c.strip)
		}
		members[c.strip] = append(members[c.strip], c)
	}
	panels = panels[:(len(strips)+lanes-1)/lanes]
	for i := range panels {
		p := &panels[i]
		*p = panel{strips: strips[i*lanes : min((i+1)*lanes, len(strips))], columns: p.columns[:0], rows: p.rows}
		for _, s := range p.strips {
			p.columns = append(p.columns, members[s])
			p.height, p.missing = max(p.height, s.height), p.missing || members[s][0].missing
		}
	}
	return panels
}

// gather fills rows from the strips. A lane that has no strip repeats another.
func (p *panel) gather(kernels *kernel.Set) {
	var codes [lanes][]uint8
	for lane := range codes {
		codes[lane] = p.strips[lane%len(p.strips)].codes
	}
	kernels.Interleave(p.rows, &codes)
}
