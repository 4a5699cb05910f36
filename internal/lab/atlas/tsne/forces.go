package tsne

// groupSize is the most points in a leaf of the tree.
const groupSize = 16

// group is some points, with the sums of the push on each and of its likeness to the bodies that push it.
type group struct {
	x, y, pushX, pushY, likeness [groupSize]float32
}

// repelPortable sums what some bodies do to a group.
func repelPortable(g *group, bodies []body) {
	for i := range groupSize {
		x, y := g.x[i], g.y[i]
		var pushX, pushY, likeness float32
		for j := range bodies {
			b := &bodies[j]
			dx, dy := x-b.point[0], y-b.point[1]
			each := 1 / (1 + dx*dx + dy*dy)
			all := each * b.mass
			push := all * each
			pushX, pushY, likeness = pushX+push*dx, pushY+push*dy, likeness+all
		}
		g.pushX[i], g.pushY[i], g.likeness[i] = pushX, pushY, likeness
	}
}

// attractPortable sums how far a point is stretched from those that it is linked with.
func attractPortable(p point, points []point, l links) point {
	var x, y float32
	for at, other := range l.to {
		dx, dy := p[0]-points[other][0], p[1]-points[other][1]
		pull := l.strength[at] / (1 + dx*dx + dy*dy)
		x, y = x+pull*dx, y+pull*dy
	}
	return point{x, y}
}
