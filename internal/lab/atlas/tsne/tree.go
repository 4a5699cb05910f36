package tsne

import (
	"math"
	"slices"
)

// angle is the most that a cell may span, as a share of its distance, and still act as one body.
const angle = 0.5

type point [2]float32

// body is one point or a cell of them.
type body struct {
	point
	mass float32
}

// cell is a box round a run of the tree's order.
type cell struct {
	body
	low, high point
	// reach is the squared distance from which it acts as one body.
	reach    float32
	from, to int32
	// next is the first cell that is not inside this one. Its halves, if it has any, follow it.
	next int32
}

// tree is a Barnes-Hut tree that halves the points until they fit a group. A group's points
// share one walk of the tree, and the forces on them are summed side by side.
type tree struct {
	cells  []cell
	leaves []int
	order  []uint32
	// bodies are the points in that order.
	bodies []body
}

func newTree(n int) *tree {
	t := &tree{order: make([]uint32, n), bodies: make([]body, n)}
	for i := range t.order {
		t.order[i] = uint32(i)
	}
	t.divide(0, n)
	return t
}

func (t *tree) divide(from, to int) {
	at := len(t.cells)
	t.cells = append(t.cells, cell{from: int32(from), to: int32(to)})
	if groups := (to - from + groupSize - 1) / groupSize; groups > 1 {
		t.divide(from, from+groups/2*groupSize)
		t.divide(from+groups/2*groupSize, to)
	} else {
		t.leaves = append(t.leaves, at)
	}
	t.cells[at].next = int32(len(t.cells))
}

func (c *cell) isLeaf() bool { return c.to-c.from <= groupSize }

// sort shares the points out afresh, cutting each cell across its longer side.
func (t *tree) sort(points []point) {
	keys := make([]uint64, len(points))
	for _, c := range t.cells {
		if c.isLeaf() {
			continue
		}
		own, axis := t.order[c.from:c.to], 0
		if c.enclose(points, own); c.high[1]-c.low[1] > c.high[0]-c.low[0] {
			axis = 1
		}
		for at, i := range own {
			keys[at] = uint64(math.Float32bits(points[i][axis]-c.low[axis]))<<32 | uint64(i)
		}
		slices.Sort(keys[:len(own)])
		for at := range own {
			own[at] = uint32(keys[at])
		}
	}
}

func (c *cell) enclose(points []point, own []uint32) {
	c.low, c.high, c.body = points[own[0]], points[own[0]], body{mass: float32(len(own))}
	share := 1 / c.mass
	for _, i := range own {
		for axis, value := range points[i] {
			c.low[axis], c.high[axis] = min(c.low[axis], value), max(c.high[axis], value)
			c.point[axis] += value * share
		}
	}
}

// fit moves the cells to where their points now are. The tree stays true however far they have gone, but grows slower.
func (t *tree) fit(points []point) {
	for at, i := range t.order {
		t.bodies[at] = body{points[i], 1}
	}
	for at := len(t.cells) - 1; at >= 0; at-- {
		c := &t.cells[at]
		if c.isLeaf() {
			c.enclose(points, t.order[c.from:c.to])
		} else {
			a := &t.cells[at+1]
			b := &t.cells[a.next]
			c.mass = a.mass + b.mass
			for axis := range 2 {
				c.low[axis], c.high[axis] = min(a.low[axis], b.low[axis]), max(a.high[axis], b.high[axis])
				c.point[axis] = (a.point[axis]*a.mass + b.point[axis]*b.mass) / c.mass
			}
		}
		side := max(c.high[0]-c.low[0], c.high[1]-c.low[1]) / angle
		c.reach = side*side - 1 // forces fall with 1 + d², so a cell far smaller than 1 is one body even from inside
	}
}

// appendActing lists the bodies that act on a leaf, its own points among them.
func (t *tree) appendActing(acting []body, leaf *cell) []body {
	centre := point{(leaf.low[0] + leaf.high[0]) / 2, (leaf.low[1] + leaf.high[1]) / 2}
	half := point{leaf.high[0] - centre[0], leaf.high[1] - centre[1]}
	for at := 0; at < len(t.cells); {
		c := &t.cells[at]
		dx, dy := beyond(c.point[0]-centre[0], half[0]), beyond(c.point[1]-centre[1], half[1])
		switch holdsLeaf := c.from <= leaf.from && leaf.to <= c.to; {
		case dx*dx+dy*dy > c.reach && !holdsLeaf:
			acting, at = append(acting, c.body), int(c.next)
		case c.isLeaf():
			acting, at = append(acting, t.bodies[c.from:c.to]...), at+1
		default:
			at++
		}
	}
	return acting
}

// beyond is how far an offset lies outside the range from -half to half.
func beyond(offset, half float32) float32 {
	over := magnitude(offset) - half
	return (over + magnitude(over)) / 2
}

func magnitude(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }
