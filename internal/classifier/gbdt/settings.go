// Package gbdt fits boosted trees to dense features by LightGBM's method: rows are put in bins,
// and each tree grows at the leaf that gains most, by histograms of those bins.
package gbdt

import "errors"

// Settings is a recipe's gbdt section.
type Settings struct {
	// Trees is the number of rounds, each of which adds a tree for every output.
	Trees int `yaml:"trees" json:"trees"`
	// Rate scales each tree's values.
	Rate float64 `yaml:"rate" json:"rate"`
	// Depth and Leaves bound a tree.
	Depth  int `yaml:"depth" json:"depth"`
	Leaves int `yaml:"leaves" json:"leaves"`
	// LeastRows is the smallest leaf, in rows of its parent's mean hessian.
	LeastRows int `yaml:"least_rows" json:"least_rows"`
	// Bins is the most ranges that a column's values are cut into.
	Bins int `yaml:"bins" json:"bins"`
	// RowShare is drawn for each round, and ColumnShare for each tree.
	RowShare    float64 `yaml:"row_share" json:"row_share"`
	ColumnShare float64 `yaml:"column_share" json:"column_share"`
	GOSS        GOSS    `yaml:"goss" json:"goss"`
	// Bundle lets columns that are never set in the same row share a histogram. It changes only the speed.
	Bundle bool `yaml:"bundle" json:"bundle"`
	// L1 and L2 penalise the leaves' values.
	L1 float64 `yaml:"l1" json:"l1"`
	L2 float64 `yaml:"l2" json:"l2"`
	// Patience is how many rounds may pass without a lower validation loss. Zero keeps them all.
	Patience int `yaml:"patience" json:"patience"`
}

// GOSS is gradient-based one-side sampling. Both shares are of all rows, and a Top of zero turns it off.
type GOSS struct {
	// Top is the share with the largest gradients, which is always taken.
	Top float64 `yaml:"top" json:"top"`
	// Other is the share drawn from the rest, and weighted to stand for them all.
	Other float64 `yaml:"other" json:"other"`
}

// Validate names a setting that cannot work.
func (s Settings) Validate() error {
	share := func(x float64) bool { return x > 0 && x <= 1 }
	penalty := func(x float64) bool { return x >= 0 && x <= 1e6 }
	switch {
	case s.Trees < 1 || s.Trees > 100_000:
		return errors.New("gbdt.trees must be from 1 to 100000")
	case !share(s.Rate):
		return errors.New("gbdt.rate must be above 0 and at most 1")
	case s.Depth < 1 || s.Depth > maxDepth:
		return errors.New("gbdt.depth must be from 1 to 64")
	case s.Leaves < 2 || s.Leaves > 4096:
		return errors.New("gbdt.leaves must be from 2 to 4096")
	case s.LeastRows < 1:
		return errors.New("gbdt.least_rows must be at least 1")
	case s.Bins < 2 || s.Bins > maxBins:
		return errors.New("gbdt.bins must be from 2 to 255")
	case !share(s.RowShare):
		return errors.New("gbdt.row_share must be above 0 and at most 1")
	case !share(s.ColumnShare):
		return errors.New("gbdt.column_share must be above 0 and at most 1")
	case s.GOSS.Top != 0 && !(share(s.GOSS.Top) && share(s.GOSS.Other) && share(s.GOSS.Top+s.GOSS.Other)):
		return errors.New("gbdt.goss.top must be 0, or it and gbdt.goss.other must be above 0 and add up to at most 1")
	case s.GOSS.Top != 0 && s.RowShare != 1:
		return errors.New("gbdt.row_share must be 1 when gbdt.goss.top is above 0, since both choose the rows")
	case !penalty(s.L1):
		return errors.New("gbdt.l1 must be from 0 to 1000000")
	case !penalty(s.L2):
		return errors.New("gbdt.l2 must be from 0 to 1000000")
	case s.Patience < 0:
		return errors.New("gbdt.patience must be 0 or more")
	}
	return nil
}
