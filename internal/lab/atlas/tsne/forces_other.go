//go:build !amd64

package tsne

func repel(g *group, bodies []body) { repelPortable(g, bodies) }

func attract(p point, points []point, l links) point { return attractPortable(p, points, l) }
