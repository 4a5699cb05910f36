package atlas

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/modeltest"
)

func commentsOf(texts ...string) (comments []model.Comment) {
	for _, text := range texts {
		comments = append(comments, model.Comment{Text: text})
	}
	return comments
}

func mapOf(t *testing.T, m *catalog.Model, comments []model.Comment, threads int) [][2]float64 {
	t.Helper()
	points, basis, err := Map(t.Context(), m, comments, threads)
	if err != nil || len(points) != len(comments) || strings.Contains(basis, "weighted") != (m != nil) {
		t.Fatalf("%d points for %d comments, from %q: %v", len(points), len(comments), basis, err)
	}
	return points
}

func distance(a, b [2]float64) float64 { return math.Hypot(a[0]-b[0], a[1]-b[1]) }

func meanDistance(points [][2]float64) (mean float64) {
	for _, a := range points {
		for _, b := range points {
			mean += distance(a, b) / float64(len(points)*len(points))
		}
	}
	return mean
}

func nearestTo(i int, points [][2]float64) int {
	best := (i + 1) % len(points)
	for j := range points {
		if j != i && distance(points[i], points[j]) < distance(points[i], points[best]) {
			best = j
		}
	}
	return best
}

func TestOnlyCopiesSharePoints(t *testing.T) {
	for _, texts := range [][]string{
		{}, {"hello"}, {""}, {"", ""}, {"same", "same", "same"}, {"hello", ""}, {"hello", "नमस्ते"}, {"one", "two", "six"},
		{"kya baat hai", "", "great song", "😂😂", "great song", "\xff\xfe x", "", "நல்ல படம்", "നല്ല പാട്ട്", strings.Repeat("yaar ", 10_000)},
	} {
		points := mapOf(t, nil, commentsOf(texts...), 1)
		for i := range texts {
			for j := range i + 1 {
				if d := distance(points[i], points[j]); !(d < 1e5) || (d == 0) != (texts[i] == texts[j]) {
					t.Errorf("%.20q and %.20q lie %v apart", texts[i], texts[j], d)
				}
			}
		}
	}
}

func TestAFewCommentsPairUpAcrossScripts(t *testing.T) {
	points := mapOf(t, nil, commentsOf("bahut sundar gaana", "बहुत सुंदर गाना", "the train is late", "train late again", "cricket match kab hai",
		"क्रिकेट मैच कब है", "happy birthday", "happy birthday dear", "padam super", "semma padam super"), 1)
	for i := range points {
		if got := nearestTo(i, points); got != i^1 {
			t.Errorf("comment %d lies next to %d", i, got)
		}
	}
}

func TestAModelDrawsItsClassesTogether(t *testing.T) {
	m, err := catalog.Builtin()
	if err != nil {
		t.Fatal(err)
	}
	rows, comments := modeltest.Rows(300, 1), []model.Comment{}
	for _, row := range rows {
		comments = append(comments, model.Comment{Text: row["text"]})
	}
	spread := func(points [][2]float64) float64 {
		var insults [][2]float64
		for i, row := range rows {
			if row["kind"] == "insult" {
				insults = append(insults, points[i])
			}
		}
		return meanDistance(insults) / meanDistance(points)
	}
	weighted := mapOf(t, m, comments, 1)
	if with, without := spread(weighted), spread(mapOf(t, nil, comments, 1)); !(with < 0.9*without) {
		t.Errorf("insults spread over %.2f of the map, and over %.2f with no model", with, without)
	}
	if !slices.Equal(weighted, mapOf(t, m, comments, 3)) {
		t.Error("three threads draw another map")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := Map(ctx, m, comments, 1); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled map gave %v", err)
	}
}
