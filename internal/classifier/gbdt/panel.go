package gbdt

import (
	"encoding/binary"

	"github.com/tameez/tameez/internal/engine/kernel"
)

const lanes = kernel.HistogramColumns

// panel is as many of a tree's strips as share a histogram, with each row's codes side by side.
type panel struct {
	strips []*strip
	// columns holds those of each strip that the tree may use.
	columns [][]*column
	rows    [][lanes]uint8
	height  int
	missing bool
}

// entry is a row that a tree learns from, or passes down with a sum of zero.
type entry struct {
	sum kernel.Sum
	row uint32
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

// gather fills rows from the strips, turning squares of eight by eight bytes within registers.
// A lane that has no strip repeats another.
func (p *panel) gather() {
	swap := func(a, b uint64, shift uint, mask uint64) (uint64, uint64) {
		differ := (a>>shift ^ b) & mask
		return a ^ differ<<shift, b ^ differ
	}
	const bytes, pairs, fours = 0x00ff00ff00ff00ff, 0x0000ffff0000ffff, 0x00000000ffffffff
	var from [lanes][]uint8
	for lane := range from {
		from[lane] = p.strips[lane%len(p.strips)].codes
	}
	for row := 0; row < len(p.rows); row += 8 {
		out := (*[8][lanes]uint8)(p.rows[row:])
		for lane := 0; lane < lanes; lane += 8 {
			in := (*[8][]uint8)(from[lane:])
			word := func(i int) uint64 { return binary.LittleEndian.Uint64(in[i][row : row+8]) }
			put := func(i int, word uint64) { binary.LittleEndian.PutUint64(out[i][lane&8:], word) }
			a, b := swap(word(0), word(1), 8, bytes)
			c, d := swap(word(2), word(3), 8, bytes)
			e, f := swap(word(4), word(5), 8, bytes)
			g, h := swap(word(6), word(7), 8, bytes)
			a, c = swap(a, c, 16, pairs)
			b, d = swap(b, d, 16, pairs)
			e, g = swap(e, g, 16, pairs)
			f, h = swap(f, h, 16, pairs)
			a, e = swap(a, e, 32, fours)
			b, f = swap(b, f, 32, fours)
			c, g = swap(c, g, 32, fours)
			d, h = swap(d, h, 32, fours)
			put(0, a)
			put(1, b)
			put(2, c)
			put(3, d)
			put(4, e)
			put(5, f)
			put(6, g)
			put(7, h)
		}
	}
}

// count makes h the histogram of some rows.
func (p *panel) count(h *kernel.Histogram, entries []entry) {
	clear(h[:p.height])
	rows := p.rows
	for _, e := range entries {
		codes, sum := &rows[e.row], e.sum
		h[codes[0]][0] += sum
		h[codes[1]][1] += sum
		h[codes[2]][2] += sum
		h[codes[3]][3] += sum
		h[codes[4]][4] += sum
		h[codes[5]][5] += sum
		h[codes[6]][6] += sum
		h[codes[7]][7] += sum
		h[codes[8]][8] += sum
		h[codes[9]][9] += sum
		h[codes[10]][10] += sum
		h[codes[11]][11] += sum
		h[codes[12]][12] += sum
		h[codes[13]][13] += sum
		h[codes[14]][14] += sum
		h[codes[15]][15] += sum
	}
}
