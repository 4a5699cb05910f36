package plot

import (
	"bytes"
	"encoding/xml"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

type element struct {
	XMLName    xml.Name
	Attributes []xml.Attr `xml:",any,attr"`
	Text       string     `xml:",chardata"`
	Children   []element  `xml:",any"`
}

func (e element) all() []element {
	all := []element{e}
	for _, child := range e.Children {
		all = append(all, child.all()...)
	}
	return all
}

func (e element) number(name string) float64 {
	for _, a := range e.Attributes {
		if a.Name.Local == name {
			n, _ := strconv.ParseFloat(a.Value, 64)
			return n
		}
	}
	return 0
}

func parse(t rapid.TB, svg []byte) []element {
	var root element
	if err := xml.Unmarshal(svg, &root); err != nil {
		t.Fatalf("%v in %s", err, svg)
	}
	return root.all()
}

func TestAnyNamesAndValuesGiveSoundSVG(t *testing.T) {
	names := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{`"><script>&`, "\u202egnp\xff\uffff", strings.Repeat("தமிழ் ", 60)}))
	values := rapid.OneOf(rapid.Float64Range(-1e7, 1e7), rapid.SampledFrom([]float64{0, 1, math.NaN(), math.Inf(1)}))
	known, unset := strings.Fields("svg rect path text polyline defs g use title"), regexp.MustCompile(`NaN|Inf|%!`)
	rapid.Check(t, func(t *rapid.T) {
		name, a, b := names.Draw(t, "name"), values.Draw(t, "a"), values.Draw(t, "b")
		axis, both := Axis{Label: name}, []string{name, name}
		for _, svg := range [][]byte{
			Lines{axis, axis, []Line{{Name: name, Points: []Point{{a, b}, {b, a}}, Marked: true}}, Rule{name, 1}}.SVG(name),
			Bars{X: axis, Rows: both, Series: slices.Repeat([]Series{{name, []Bar{{Value: a, Low: a, High: b, Text: name}, {Value: b}}}}, 2)}.SVG(name),
			Histogram{axis, axis, 1, []int{0, 3}, []Rule{{name, 1}}}.SVG(name),
			Heat{name, name, both, both, [][]Cell{{{a, name, name}, {}}, {{Shade: b}, {}}}, Axis{Label: name, To: 1}}.SVG(name),
			Map{name, name, []Group{{name, []Spot{{Point{a, b}, name, name, true}, {At: Point{b, b}}}}}, name}.SVG(name),
		} {
			for _, e := range parse(t, svg) {
				if !slices.Contains(known, e.XMLName.Local) {
					t.Fatalf("a name became the element %s", e.XMLName.Local)
				}
				for _, a := range e.Attributes {
					if a.Name.Local != "aria-label" && unset.MatchString(a.Value) {
						t.Fatalf("%s=%q", a.Name.Local, a.Value)
					}
				}
			}
			if bytes.ContainsRune(svg, '\u202e') {
				t.Fatal("a bidi control got through")
			}
		}
	})
}

func TestABarEndsAtItsTick(t *testing.T) {
	elements := parse(t, Bars{Rows: []string{"a", "b"}, Series: []Series{{Bars: []Bar{{Value: 0.4}, {Value: -0.2}}}}}.SVG(""))
	tick := func(text string) float64 {
		return elements[slices.IndexFunc(elements, func(e element) bool { return e.Text == text })].number("x")
	}
	bars := slices.DeleteFunc(slices.Clone(elements), func(e element) bool { return e.XMLName.Local != "rect" })[1:]
	for i, ends := range [][2]string{{"0.0", "0.4"}, {"-0.2", "0.0"}} {
		if left, width := bars[i].number("x"), bars[i].number("width"); math.Abs(left-tick(ends[0]))+math.Abs(left+width-tick(ends[1])) > 0.3 {
			t.Errorf("bar %d runs from %v for %v, and not between the ticks %v", i, left, width, ends)
		}
	}
}

func TestAnAxisHoldsItsValuesWithAFewDifferentTicks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.Float64Range(-100, 1e9), 1, 5).Draw(t, "values")
		s := Axis{Percent: rapid.Bool().Draw(t, "percent")}.fit(values)
		_, texts := s.ticks()
		if slack := s.step * 1e-6; s.From-slack > slices.Min(values) || s.To+slack < slices.Max(values) ||
			len(texts) < 2 || len(texts) > 8 || len(slices.Compact(slices.Clone(texts))) < len(texts) {
			t.Fatalf("from %v to %v, with the ticks %q", s.From, s.To, texts)
		}
	})
}

func TestShortNamesKeepTheirEndsAndWholeLetters(t *testing.T) {
	if got := wrap("Offensive_Targeted_Insult_Group", 130); !slices.Equal(got, []string{"Offensive_Targeted_", "Insult_Group"}) {
		t.Errorf("wrapped as %q", got)
	}
	if got := shorten(strings.Repeat("கொ", 40), 120); textWidth(got) > 120 || strings.ReplaceAll(got, "கொ", "") != "…" || !strings.HasSuffix(got, "கொ") {
		t.Errorf("shortened to %q", got)
	}
}
