package kernel

import "unsafe"

// tile is the argument of a tile kernel, which sets dst to addend + a*b for a few rows and one
// panel of columns. It takes one word of each row of a and of each column of b in a step.
// Distances are in bytes.
type tile struct {
	// size is rows<<3 | vectors of columns.
	size, steps int
	a           *float32
	aRow, aStep int
	b           *float32
	bStep       int
	dst         *float32
	dstRow      int
	addend      *float32
	addendRow   int
	// Sums of bytes begin at starts, and are scaled by column and by row. Row scales are aRow apart.
	starts                  *int32
	columnScales, rowScales *float32
	// ahead is memory to fetch meanwhile. It need not be ours, so it is no pointer.
	ahead     uintptr
	aheadStep int
}

type tileKernel struct {
	run  func(*tile)
	rows int
	// unsigned says that it takes the bytes of a as 128 more than their values.
	unsigned bool
}

// noBias is the addend of a product that has none.
var noBias [Block]float32

func (t *tile) addBias(bias *float32) { t.addend, t.addendRow = bias, 0 }

// sweep runs a kernel down the rows of dst and a, in tiles of even height.
func (t *tile) sweep(k *tileKernel, rows, vectors int) {
	for tiles := (rows + k.rows - 1) / k.rows; ; tiles-- {
		height := min(rows, k.rows)
		if tiles == 2 {
			height = (rows + 1) / 2
		}
		t.size = height<<3 | vectors
		k.run(t)
		if rows -= height; rows == 0 {
			return
		}
		t.a, t.dst, t.addend = advance(t.a, height*t.aRow), advance(t.dst, height*t.dstRow), advance(t.addend, height*t.addendRow)
		t.rowScales = advance(t.rowScales, height*t.aRow)
		t.ahead += uintptr(t.aheadStep * t.steps)
	}
}

func advance(p *float32, bytes int) *float32 { return (*float32)(unsafe.Add(unsafe.Pointer(p), bytes)) }

// Shape is the size of a product: Rows by Depth, times Depth by Columns.
type Shape struct {
	Rows, Depth, Columns int
	// Transposed says that the left side is held as Depth by Rows.
	Transposed bool
	// Add adds the product to what is there.
	Add bool
}

// Overruns reports whether a product of so many columns writes more than those.
func (s *Set) Overruns(columns int) bool { return columns&(s.lanes-1) != 0 }

// Product sets dst to a times b, in float32. It covers whole vectors, and so may read and write
// past the columns asked for.
func (w *Worker) Product(dst, a, b Matrix, s Shape) {
	t := &w.tile
	if t.aRow, t.aStep = 4*a.Stride, 4; s.Transposed {
		t.aRow, t.aStep = t.aStep, t.aRow
	}
	_ = a.Data[((s.Rows-1)*t.aRow+(s.Depth-1)*t.aStep)/4]
	t.steps, t.bStep, t.dstRow, t.aheadStep = s.Depth, 4*b.Stride, 4*dst.Stride, 0
	for column := 0; column < s.Columns; column += w.panel {
		vectors := (min(s.Columns-column, w.panel) + w.lanes - 1) / w.lanes
		t.a, t.rowScales = &a.Data[0], &a.Data[0]
		t.b, t.dst = b.From(0, column).start(s.Depth, vectors*w.lanes), dst.From(0, column).start(s.Rows, vectors*w.lanes)
		t.ahead = uintptr(unsafe.Pointer(t.b))
		if t.addend, t.addendRow = t.dst, t.dstRow; !s.Add {
			t.addBias(&noBias[0])
		}
		t.sweep(&w.tiles[Float32], s.Rows, vectors)
	}
}
