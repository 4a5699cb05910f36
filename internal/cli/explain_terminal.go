package cli

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/explain"
	"github.com/tameez/tameez/internal/screen"
)

const (
	listedWords, barWidth = 6, 12
	// faintest is the least weight that shows at three places.
	faintest = 0.0005
	// shownWords bounds the text of a table.
	shownWords = 300
)

// appendLine writes the text with its highlights in brackets, and under it the score and the heaviest words.
// Colour only repeats what those say.
func (r *explained) appendLine(dst []byte, i int) []byte {
	e, indent := r.all[i], "\n"+strings.Repeat(" ", rowWidth+r.labelWidth+4)
	heaviest := slices.DeleteFunc(slices.Clone(e.Words), func(word explain.Word) bool { return math.Abs(word.Weight) < faintest })
	slices.SortStableFunc(heaviest, func(a, b explain.Word) int { return cmp.Compare(math.Abs(b.Weight), math.Abs(a.Weight)) })
	scale := 0.1 // so that a text of slight weights looks slight
	if len(heaviest) > 0 {
		scale = max(scale, math.Abs(heaviest[0].Weight))
	}
	if dst = appendPadded(dst, e.Predicted, r.labelWidth); r.warned[i] != "" {
		dst = append(dst, "["+r.warned[i]+"] "...)
	}
	dst = r.appendMarked(dst, r.comments[i].Text, e, scale)
	dst = fmt.Appendf(dst, "%s%s %.3f, from a base of %.3f", indent, screen.Safe(e.Label), e.Score, e.Base)
	for _, word := range heaviest[:min(len(heaviest), listedWords)] {
		sign, length := "+", int(math.Round(barWidth*math.Abs(word.Weight)/scale))
		if word.Weight < 0 {
			sign = "-"
		}
		dst = r.appendShaded(fmt.Appendf(dst, "%s%+.3f  ", indent, word.Weight), strings.Repeat(sign, length), word.Weight/scale)
		dst = appendText(append(dst, strings.Repeat(" ", barWidth-length+2)...), word.Text, "")
	}
	return dst
}

func (r *explained) appendMarked(dst []byte, text string, e explain.Explanation, scale float64) []byte {
	done, causes := 0, e.Highlights()
	for i, word := range e.Words {
		if i == shownWords {
			return append(dst, "…"...)
		}
		dst, done = screen.AppendSafe(dst, text[done:word.Start]), word.End
		if len(causes) > 0 && causes[0].Start == word.Start {
			word.Text, causes = "["+word.Text+"]", causes[1:]
		}
		dst = r.appendShaded(dst, word.Text, word.Weight/scale)
	}
	return screen.AppendSafe(dst, text[done:])
}

// appendShaded writes black on orange for a strength up to 1, and on blue for one down to -1.
// The colour-blind tell those apart, and they read on any background.
func (r *explained) appendShaded(dst []byte, text string, strength float64) []byte {
	shades := [...]int{223, 215, 208}
	if strength < 0 {
		shades = [...]int{195, 153, 75}
	}
	if strength = math.Abs(strength); !r.coloured || strength < 0.1 {
		return screen.AppendSafe(dst, text)
	}
	return fmt.Appendf(dst, "\x1b[38;5;16;48;5;%dm%s\x1b[0m", shades[min(int(3*strength), 2)], screen.Safe(text))
}
