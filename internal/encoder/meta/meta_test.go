package meta

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
)

func commentsOf(name string, cells ...string) (comments []model.Comment) {
	for _, cell := range cells {
		comments = append(comments, model.Comment{Meta: map[string]string{name: cell}})
	}
	return comments
}

func fitOne(t rapid.TB, s Settings, name string, cells ...string) *Encoder {
	s.Columns = []string{name}
	e, err := Fit(model.Job{}, s, commentsOf(name, cells...))
	if err != nil {
		t.Fatal(err)
	}
	return e
}

// encode gives the features of one cell of an encoder's only column.
func encode(t rapid.TB, e *Encoder, cell string, forTrees bool) []float32 {
	features := slices.Repeat([]float32{9}, e.Width(forTrees))
	if err := e.Encode(features, &commentsOf(e.Columns()[0].Name, cell)[0], forTrees); err != nil {
		t.Fatal(err)
	}
	return features
}

func TestKindsAreToldFromTheValues(t *testing.T) {
	for _, c := range []struct {
		want  Column
		cells []string
	}{
		{Column{"score", Number, ""}, []string{"-4", " 2.5", "", "NA", "1e3", "0,5", "30%"}},
		{Column{"views", Number, ""}, []string{"1476662123", "1476662999"}},
		{Column{"paid", Number, ""}, []string{"1", "0"}},
		{Column{"created_utc", Time, ""}, []string{"1476662123", "1476662999000"}},
		{Column{"month", Time, ""}, []string{"2016-10", "2016-11-01T00:24:10+05:30"}},
		{Column{"when", Time, dataset.DayFirst}, []string{"01/02/2024", "31/01/2024 10:30"}},
		{Column{"when", Time, dataset.MonthFirst}, []string{"01/02/2024", "01/31/2024"}},
		{Column{"forum", Category, ""}, []string{"news", "49ers", "2007", "nba"}},
		{Column{"userId", Category, ""}, []string{"17", "18", "17"}},
	} {
		if got := fitOne(t, Settings{}, c.want.Name, c.cells...).Columns()[0]; got != c.want {
			t.Errorf("%q gave %v, want %v", c.cells, got, c.want)
		}
	}
	if got := fitOne(t, Settings{Categories: []string{"zip"}}, "zip", "110001", "600001").Columns()[0]; got.Kind != Category {
		t.Errorf("the recipe's kind was ignored for %v", got)
	}
}

func TestFitRefuses(t *testing.T) {
	for _, c := range []struct {
		want  string
		at    int
		cells []string
	}{
		{"not a number", 2, []string{"1", "2", "secret", "4"}},
		{"not a number", 1, []string{"12", "1,234", "56"}},
		{"not a time", 3, []string{"13/01/2024", "14/01/2024", "15/01/2024", "01/16/2024"}},
		{"day first or month first", -1, []string{"01/02/2024", "03/04/2024"}},
		{"no training row has a value", -1, []string{"", "null"}},
	} {
		_, err := Fit(model.Job{}, Settings{Columns: []string{"x"}}, commentsOf("x", c.cells...))
		at := -1
		if bad, ok := errors.AsType[*CellError](err); ok {
			at = bad.Comment
		}
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "secret") || at != c.at {
			t.Errorf("%q gave %v at %d, want %q at %d", c.cells, err, at, c.want, c.at)
		}
	}
}

func TestValidate(t *testing.T) {
	a := []string{"a"}
	for want, s := range map[string]Settings{
		"listed twice":         {Columns: []string{"a", "A"}},
		`"column 3"`:           {Columns: []string{"3"}},
		"not a feature column": {Columns: a, Times: []string{"b"}},
		"keep it in one":       {Columns: a, Times: a, Numbers: a},
		"meta.bins":            {Columns: a, Bins: 1},
		"meta.max_categories":  {Columns: a, MaxCategories: 1e6},
		"meta.weight":          {Columns: a, Weight: math.NaN()},
	} {
		if err := s.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestCategories(t *testing.T) {
	cells := slices.Concat(slices.Repeat([]string{"Asha Rao", "12"}, 4), slices.Repeat([]string{"third"}, 3), []string{"once"})
	e := fitOne(t, Settings{MinCount: 2, MaxCategories: 2}, "author", cells...)
	var places []int
	for _, alike := range [][]string{{"", " N/A "}, {"third", "once", "never seen"}, {"Asha Rao", " asha  RAO"}, {"12", "12.0"}} {
		want := encode(t, e, alike[0], false)
		for _, cell := range alike {
			if got := encode(t, e, cell, true); !slices.Equal(got, want) {
				t.Errorf("%q is %v, but %q is %v", cell, got, alike[0], want)
			}
		}
		places = append(places, slices.Index(want, 1))
	}
	if slices.Sort(places); !slices.Equal(places, []int{0, 1, 2, 3}) || e.Width(false) != 4 {
		t.Errorf("the features are %v of %d", places, e.Width(false))
	}
	if bytes.Contains(bytes.ToLower(e.Bytes()), []byte("asha")) {
		t.Error("the file holds a category's name")
	}
}

func TestTimes(t *testing.T) {
	e := fitOne(t, Settings{}, "posted", "2016-10-16 23:55:23", "2016-11-01 00:24:10")
	want := []float32{23, 6, 1476662123.0 / secondsPerDay} // a Sunday
	for _, cell := range []string{"2016-10-16 23:55:23", "2016-10-17T05:25:23+05:30", "1476662123", "1476662123000", "1.476662123e+09"} {
		if got := encode(t, e, cell, true); !slices.Equal(got, want) {
			t.Errorf("%s is %v, want %v", cell, got, want)
		}
		if ones, err := e.AppendOnes(nil, &commentsOf("posted", cell)[0]); err != nil || !slices.Equal(ones, []uint32{1, 3 + 23, 3 + hours + 6}) {
			t.Errorf("%s has the ones %v (%v)", cell, ones, err)
		}
	}
	if got := encode(t, e, "", true); slices.ContainsFunc(got, func(v float32) bool { return !math.IsNaN(float64(v)) }) {
		t.Errorf("a missing time is %v", got)
	}
}

func TestRangesAreFewAndInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values, bins := rapid.SliceOfN(rapid.IntRange(-50, 50), 2, 600).Draw(t, "values"), rapid.IntRange(2, 20).Draw(t, "bins")
		var cells []string
		for _, value := range values {
			cells = append(cells, fmt.Sprint(value))
		}
		fitted := fitOne(t, Settings{Bins: bins}, "x", cells...)
		e, err := Load(fitted.Columns(), fitted.Bytes())
		if err != nil || e.Width(false) != fitted.Width(false) || e.Width(false) > 2*bins+4 {
			t.Fatalf("%d features for %d bins (%v)", fitted.Width(false), bins, err)
		}
		slices.Sort(values)
		last := 1
		for _, value := range values {
			at := slices.Index(encode(t, e, fmt.Sprint(value), false), 1)
			if at != last && at != last+1 || encode(t, e, fmt.Sprint(value), true)[0] != float32(value) {
				t.Fatalf("%d is in range %d, after %d", value, at, last)
			}
			last = at
		}
		if last != e.Width(false)-1 {
			t.Fatalf("the ranges after %d are empty", last)
		}
	})
}

func TestACommonNumberHasARangeOfItsOwn(t *testing.T) {
	e := fitOne(t, Settings{}, "score", append(slices.Repeat([]string{"1"}, 100), "-3", "0", "2")...)
	for cell, want := range map[string]int{"": 0, "-1e300": 1, "0": 1, "1": 2, "2": 3, "99": 3} {
		if got := slices.Index(encode(t, e, cell, false), 1); got != want {
			t.Errorf("%q has feature %d, want %d", cell, got, want)
		}
	}
}

func TestANilEncoderDoesNothing(t *testing.T) {
	e, err := Fit(model.Job{}, Settings{}, commentsOf("x", "1"))
	if e != nil || errors.Join(err, e.Encode(nil, &model.Comment{}, true), e.Check(commentsOf("x", "?!"))) != nil || e.Width(false) != 0 {
		t.Error("it did something")
	}
}

func TestLoadIsStrict(t *testing.T) {
	x := Column{"x", Number, ""}
	file := func(marks ...float64) []byte { return (&Encoder{[]column{{marks: marks}}}).Bytes() }
	load := func(data []byte, columns ...Column) error {
		_, err := Load(columns, data)
		return err
	}
	for want, err := range map[string]error{
		"cut short":     load(nil, x),
		"rising order":  load(file(1, math.NaN()), x),
		"no known kind": load(file(), Column{"x", Number, dataset.DayFirst}),
		"is missing":    load(file(), x, x),
		"not part of":   load(file()),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzLoadAndEncode(f *testing.F) {
	for _, cell := range []string{"", "1e308", "0001-01-01", "31.12.2024", "1,234", ".0", "99999999999999999999999"} {
		f.Add(fitOne(f, Settings{}, "x", "1", "2").Bytes(), cell)
	}
	f.Fuzz(func(t *testing.T, data []byte, cell string) {
		for _, c := range []Column{{"x", Number, ""}, {"x", Time, dataset.DayFirst}, {"x", Category, ""}} {
			e, err := Load([]Column{c}, data)
			if err != nil || e.Check(commentsOf("x", cell)) != nil {
				continue
			}
			if !slices.Contains(encode(t, e, cell, false), 1) || slices.ContainsFunc(encode(t, e, cell, true), func(v float32) bool { return math.IsInf(float64(v), 0) }) {
				t.Errorf("as a %s, %q has no feature, or an infinite one", c.Kind, cell)
			}
		}
	})
}
