package tsne

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/model"
)

const clusters = 5

// blobs puts row i in cluster i%clusters.
func blobs(n, width int, seed uint64) model.Vectors {
	x, rng := model.NewVectors(n, width), rand.New(rand.NewPCG(seed, 0))
	for i := range n {
		for j := range width {
			if x.Row(i)[j] = float32(rng.NormFloat64()); j%clusters == i%clusters {
				x.Row(i)[j] += 5
			}
		}
	}
	return x
}

func squaredDistance(a, b []float32) (sum float64) {
	for i := range a {
		sum += float64(a[i]-b[i]) * float64(a[i]-b[i])
	}
	return sum
}

func neighboursOf(t rapid.TB, x model.Vectors, k int) (model.Vectors, [][]neighbour) {
	kernels, _ := kernel.Default()
	x, _ = standardised(x)
	near, err := nearest(context.Background(), kernels, x, k, 2)
	if err != nil {
		t.Fatal(err)
	}
	return x, near
}

func TestNeighboursAreTheNearest(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(2, 140).Draw(t, "rows")
		k := rapid.IntRange(1, n-1).Draw(t, "k")
		x, near := neighboursOf(t, blobs(n, rapid.IntRange(1, 70).Draw(t, "width"), rapid.Uint64().Draw(t, "seed")), k)
		i, all := rapid.IntRange(0, n-1).Draw(t, "row"), make([]float64, n)
		for j := range all {
			all[j] = squaredDistance(x.Row(i), x.Row(j))
		}
		want := slices.Sorted(slices.Values(all))[1:]
		for at, got := range near[i] {
			if got.row() == i || math.Abs(all[got.row()]-want[at]) > 1e-4 || math.Abs(float64(got.squared())-want[at]) > 1e-4 {
				t.Fatalf("neighbour %d is row %d at %v, want %v", at, got.row(), got.squared(), want[at])
			}
		}
	})
}

func TestAffinitiesAreSymmetricAndHaveThePerplexity(t *testing.T) {
	_, near := neighboursOf(t, blobs(300, 10, 1), 3*perplexity+1)
	joint, total := map[[2]int]float32{}, 0.0
	for i, l := range affinities(near, 2) {
		entropy := 0.0
		for _, p := range gaussian(near[i], perplexity) {
			entropy -= float64(p) * math.Log(max(float64(p), 1e-300))
		}
		if math.Abs(math.Exp(entropy)-perplexity) > 0.01 {
			t.Fatalf("row %d has the perplexity %v", i, math.Exp(entropy))
		}
		for at, j := range l.to {
			joint[[2]int{i, int(j)}], total = l.strength[at], total+float64(l.strength[at])
		}
	}
	for pair, p := range joint {
		if back := joint[[2]int{pair[1], pair[0]}]; back != p || math.Abs(total-1) > 1e-5 {
			t.Fatalf("%v has %v one way and %v the other, of %v", pair, p, back, total)
		}
	}
}

func TestForcesAreNearTheExactOnes(t *testing.T) {
	const n = 700
	x := blobs(n, 2, 1)
	_, near := neighboursOf(t, x, 50)
	for _, scale := range []float32{1e-4, 0.3, 10} {
		points, bodies := make([]point, n), make([]body, n)
		for i := range points {
			points[i] = point{scale * x.Row(i)[0], scale * x.Row(i)[1]}
			bodies[i] = body{points[i], 1}
		}
		l := newLayout(points, affinities(near, 1), 2)
		l.tree.sort(points)
		var total, pushes, pushErrors, pulls, pullErrors float64
		got := l.measure()
		for i, p := range points {
			g, pull := group{x: [groupSize]float32{p[0]}, y: [groupSize]float32{p[1]}}, attractPortable(p, points, l.links[i])
			repelPortable(&g, bodies)
			push, zero := []float32{g.pushX[0], g.pushY[0]}, []float32{0, 0}
			total += float64(g.likeness[0]) - 1
			pushes, pushErrors = pushes+squaredDistance(push, zero), pushErrors+squaredDistance(push, l.pushes[i][:])
			pulls, pullErrors = pulls+squaredDistance(pull[:], zero), pullErrors+squaredDistance(pull[:], l.pulls[i][:])
		}
		if push, pull := math.Sqrt(pushErrors/pushes), math.Sqrt(pullErrors/pulls); !(math.Abs(got/total-1) < 0.02 && push < 0.04 && pull < 1e-5) {
			t.Errorf("at the scale %v the likeness is %v for %v; pushes are off by %.3f, and pulls by %g", scale, got, total, push, pull)
		}
	}
}

func TestClustersStayApart(t *testing.T) {
	for _, n := range []int{15, 400} {
		x := blobs(n, 20, 2)
		points, err := Embed(t.Context(), x, 1)
		if err != nil {
			t.Fatal(err)
		}
		for i, p := range points {
			order := rand.Perm(n)
			slices.SortFunc(order, func(a, b int) int {
				return cmp.Compare(math.Hypot(points[a][0]-p[0], points[a][1]-p[1]), math.Hypot(points[b][0]-p[0], points[b][1]-p[1]))
			})
			if slices.ContainsFunc(order[:n/clusters], func(j int) bool { return j%clusters != i%clusters }) {
				t.Fatalf("of %d points, %d is nearer another cluster than some of its own", n, i)
			}
		}
		for i := range x.Data {
			x.Data[i] *= 0x1p100
		}
		if again, _ := Embed(t.Context(), x, 3); !slices.Equal(points, again) {
			t.Error("huge vectors on three threads give another map")
		}
	}
}

func TestOddVectors(t *testing.T) {
	if points, err := Embed(t.Context(), model.NewVectors(200, 3), 1); err != nil || points[199] != [2]float64{} {
		t.Errorf("equal vectors give %v and %v", points, err)
	}
	for _, bad := range []float64{math.NaN(), math.Inf(1)} {
		if _, err := Embed(t.Context(), model.Vectors{Width: 1, Data: []float32{1, float32(bad)}}, 1); err == nil {
			t.Errorf("%v is mapped", bad)
		}
	}
}
