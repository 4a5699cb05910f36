package wordvec

import (
	"math"
	"slices"
	"sort"

	"github.com/tameez/tameez/internal/engine/kernel"
)

// Neighbour is a word, and the cosine of its vector with another.
type Neighbour struct {
	Word       string  `json:"word"`
	Similarity float32 `json:"similarity"`
}

// Nearest gives up to n words other than skip, the nearest to query first. A query of zeros is near to none.
func (v *Vectors) Nearest(query []float32, n int, skip string) []Neighbour {
	k := kernels()
	querySquare, _ := products(k, query, query)
	if n <= 0 || querySquare == 0 {
		return nil
	}
	var best []Neighbour
	for i, word := range v.Words {
		product, square := products(k, query, v.row(i))
		if square == 0 {
			continue
		}
		cosine := float32(max(-1, min(1, float64(product)/math.Sqrt(float64(square)*float64(querySquare)))))
		if (len(best) < n || cosine > best[n-1].Similarity) && word != skip {
			place := sort.Search(len(best), func(i int) bool { return best[i].Similarity < cosine })
			best = slices.Insert(best[:min(len(best), n-1)], place, Neighbour{word, cosine})
		}
	}
	return best
}

// products gives the product of a with b, and of b with itself.
func products(k *kernel.Set, a, b []float32) (ab, bb float32) {
	lined := inLines(len(b))
	if lined > 0 {
		ab, _, bb = k.Products(a[:lined], b)
	}
	for i := lined; i < len(b); i++ {
		ab, bb = ab+a[i]*b[i], bb+b[i]*b[i]
	}
	return ab, bb
}

// inLines is how much of a row without padding the kernels can take.
func inLines(width int) int { return width - width%kernel.Line }

// kernels is for work that cannot fail. Training reports a set that was asked for in vain.
func kernels() *kernel.Set {
	if k, err := kernel.Default(); err == nil {
		return k
	}
	sets := kernel.Runnable()
	return sets[len(sets)-1]
}
