package kernel

// The functions of this file train word vectors. Their rows are whole Lines long and lie anywhere.
// Where rows are given by their first values, the caller vouches for the length of each.

// Line is the number of values in a cache line.
const Line = 16

// Rivals is the number of outputs that a Contest has.
const Rivals = 6

func wholeLines(n int) int {
	if n <= 0 || n%Line != 0 {
		panic("kernel: a row is not padded to whole lines")
	}
	return n
}

// MeanOfRows sets dst to the mean of one or more rows.
func (s *Set) MeanOfRows(dst []float32, rows []*float32) {
	s.sumRows(&dst[0], &rows[0], len(rows), wholeLines(len(dst)), 1/float32(len(rows)))
}

// MoveRows adds to - from to each of one or more rows.
func (s *Set) MoveRows(rows []*float32, from, to []float32) {
	s.moveRows(&rows[0], &from[0], &to[:len(from)][0], len(rows), wholeLines(len(from)))
}

// Contest is the outputs that some rows are to tell apart, each with a label and a rate of learning.
type Contest struct {
	Outputs       [Rivals]*float32
	Labels, Rates [Line]float32
	steps         []float32
}

// Contrast takes one step of logistic regression on the product of each row, of n values,
// with each output. Both sides move. A row that is listed twice moves twice, and the outputs learn from it as it then is.
func (s *Set) Contrast(rows []*float32, n int, c *Contest) {
	if len(c.steps) < len(rows)*Line {
		c.steps = Aligned(len(rows) * Line)
	}
	s.contrast(&rows[0], &c.Outputs[0], &c.Labels[0], &c.Rates[0], &c.steps[0], len(rows), wholeLines(n))
}

// overshoot is how many times over Reconcile makes a change that all copies agree on. From 2, it would not settle.
const overshoot = 1.5

// Reconcile gives a row the changes that were made to copies of it, and spoils the first copy.
// Changes at right angles are added, but ones that agree are scaled down, as each copy has mended the same error.
func (s *Set) Reconcile(row []float32, copies []*float32) {
	apart, together := s.sumChanges(&row[0], &copies[0], len(copies), wholeLines(len(row)))
	share := float32(1)
	if together > overshoot*apart {
		share = overshoot * apart / together
	}
	s.exchange(&row[0], copies[0], len(row), share, 0)
}

// Products gives the product of a with b, and of each with itself.
func (s *Set) Products(a, b []float32) (ab, aa, bb float32) {
	return s.products(&a[0], &b[:len(a)][0], wholeLines(len(a)))
}

// Exchange adds b*toA to a and, at the same time, a*toB to b.
func (s *Set) Exchange(a, b []float32, toA, toB float32) {
	s.exchange(&a[0], &b[:len(a)][0], wholeLines(len(a)), toA, toB)
}
