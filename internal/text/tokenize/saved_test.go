package tokenize

import "testing"

// The values are what tokenizers 0.23.3 saves after reading each number as a score.
func TestSerdeScoreRoundsAsTheLibraryDoes(t *testing.T) {
	for number, want := range map[string]float64{
		"-2.0154635906219482": -2.015463590621948,
		"-9.773894309997559":  -9.77389430999756,
		"-12.711505889892578": -12.711505889892578,
	} {
		if got, err := serdeScore(number); got != want || err != nil {
			t.Errorf("%s gives %v (%v), want %v", number, got, err, want)
		}
	}
}
