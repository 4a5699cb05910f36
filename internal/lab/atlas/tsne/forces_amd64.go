package tsne

import "golang.org/x/sys/cpu"

//go:noescape
func repelAVX2(dst *group, bodies []body)

//go:noescape
func attractAVX2(sum, p *point, points []point, to []uint32, strength []float32)

func repel(g *group, bodies []body) {
	if cpu.X86.HasAVX2 {
		repelAVX2(g, bodies)
	} else {
		repelPortable(g, bodies)
	}
}

func attract(p point, points []point, l links) (sum point) {
	if !cpu.X86.HasAVX2 {
		return attractPortable(p, points, l)
	}
	attractAVX2(&sum, &p, points, l.to, l.strength[:len(l.to)])
	return sum
}
