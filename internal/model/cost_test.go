package model

import (
	"slices"
	"strings"
	"testing"
	"time"
)

func TestAStepIsAboutHalfASecond(t *testing.T) {
	comments := slices.Repeat([]Comment{{Text: "a short comment"}}, 1000)
	slow := CostOf(comments, 10*time.Second)
	for name, c := range map[string]struct {
		cost     Cost
		comments []Comment
		want     int
	}{
		"negligible":     {Negligible, comments, 1000},
		"fast":           {CostOf(comments, 0), comments, 1000},
		"slow":           {slow, comments, 51},
		"a huge comment": {slow, append([]Comment{{Context: strings.Repeat("a", 1e5)}}, comments...), 1},
		"empty comments": {slow, make([]Comment, 1000), 144},
		"none":           {slow, nil, 0},
	} {
		if got := c.cost.Step(c.comments); got != c.want {
			t.Errorf("%s: got %d comments, want %d", name, got, c.want)
		}
	}
	if CostOf(comments, 0) == Negligible {
		t.Error("a measured cost became negligible")
	}
}
