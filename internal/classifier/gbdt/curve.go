package gbdt

import (
	"fmt"
	"slices"

	"github.com/tameez/tameez/internal/model"
)

const (
	// curvePoints is about the most points in a history.
	curvePoints = 100
	// curveRows is about the most training rows that a point is measured on.
	curveRows = 4096
)

// curve follows a run's losses, and knows which round to keep.
type curve struct {
	points []model.Trial
	// patience is zero if the last round is to be kept.
	patience, kept int
}

func stride(items, most int) int { return max(1, (items+most-1)/most) }

// note measures the model after some rounds, if a point or the patience calls for it.
func (c *curve) note(b *booster, rounds int) {
	if c.patience == 0 && rounds%stride(b.Trees, curvePoints) != 0 && rounds != b.Trees {
		return
	}
	point := model.Trial{Name: fmt.Sprintf("trees=%d", rounds), Steps: rounds}
	// An odd stride sees both classes of rows that alternate.
	point.TrainLoss, point.TrainAccuracy = b.fit.measure(b.crew, stride(len(b.counts), curveRows)|1)
	point.ValLoss, point.ValAccuracy = b.val.measure(b.crew, 1)
	if c.points = append(c.points, point); c.patience == 0 || point.ValLoss < c.points[c.kept].ValLoss {
		c.kept = len(c.points) - 1
	}
}

func (c *curve) stalled() bool { return c.patience > 0 && len(c.points)-1-c.kept >= c.patience }

// history thins the points, but for the kept one and the last.
func (c *curve) history() []model.Trial {
	c.points[c.kept].Chosen = true
	last := c.points[len(c.points)-1].Steps
	return slices.DeleteFunc(c.points, func(p model.Trial) bool {
		return !p.Chosen && p.Steps != last && p.Steps%stride(last, curvePoints) != 0
	})
}
