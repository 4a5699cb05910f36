package dataset

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

// cutByTime orders bundles by their oldest row, and cuts that order into the shares.
func cutByTime(s Set, bundles [][]int, shares Shares) (members [3][]int, err error) {
	times, err := readTimes(s.Rows)
	if err != nil {
		return members, err
	}
	for _, rows := range bundles {
		slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(times[a], times[b]) })
	}
	slices.SortStableFunc(bundles, func(a, b []int) int { return cmp.Compare(times[a[0]], times[b[0]]) })
	rowsPerShare := float64(s.Len()) / (shares[0] + shares[1] + shares[2])
	part, placed, due := 0, 0, shares[0]*rowsPerShare
	for _, rows := range bundles {
		for float64(placed)+0.5 > due && part < len(shares)-1 {
			part++
			due += shares[part] * rowsPerShare
		}
		members[part], placed = append(members[part], rows...), placed+len(rows)
	}
	return members, nil
}

// readTimes reads a column as numbers or as dates. Day and month may stand in either order,
// as long as the column's values leave only one order possible.
func readTimes(rows []*Row) ([]float64, error) {
	readers := []func(string) (float64, bool){
		Number,
		dateReader(dateForms[""]),
		dateReader(dateForms[DayFirst]),
		dateReader(dateForms[MonthFirst]),
	}
	var found []float64
	furthest := 0
	for _, read := range readers {
		times := make([]float64, 0, len(rows))
		for _, row := range rows {
			t, ok := read(strings.TrimSpace(row.Time))
			if !ok {
				break
			}
			times = append(times, t)
		}
		if furthest = max(furthest, len(times)); len(times) < len(rows) {
			continue
		}
		if found != nil && !slices.Equal(found, times) {
			return nil, fmt.Errorf("%s: the time %s could be day first or month first: write dates as 2024-12-31",
				rows[0].Place(), Quoted(rows[0].Time))
		}
		found = times
	}
	if found == nil {
		return nil, fmt.Errorf("%s: cannot read the time: write every time as a number, or as 2024-12-31 23:59:59",
			rows[furthest].Place())
	}
	return found, nil
}

// DateOrder says how a date such as 01/02/2024 is read. Under the empty one it is not.
type DateOrder string

// The orders.
const (
	DayFirst   DateOrder = "day_first"
	MonthFirst DateOrder = "month_first"
)

var dateForms = map[DateOrder][]string{
	"": {"2006-1-2", "2006/1/2", "2006-1", "2 Jan 2006", "2-Jan-2006", "2 January 2006", "Jan 2, 2006", "January 2, 2006",
		"Mon, 2 Jan 2006", time.RubyDate}, // RFC 1123, and Twitter's form
	DayFirst:   {"2/1/2006", "2-1-2006", "2.1.2006"},
	MonthFirst: {"1/2/2006", "1-2-2006"},
}

// DateReader reads, as Unix microseconds, the dates of one order and those that leave no doubt.
// It is safe for concurrent use.
func DateReader(order DateOrder) func(string) (float64, bool) {
	if order == "" {
		return dateReader(dateForms[""])
	}
	return dateReader(slices.Concat(dateForms[order], dateForms[""]))
}

func dateReader(dates []string) func(string) (float64, bool) {
	var layouts []string
	for _, date := range dates {
		for _, clock := range []string{"", "T15:04:05", " 15:04:05", "T15:04", " 15:04", " 3:04 PM", " 3:04:05 PM"} {
			for _, zone := range []string{"", "Z07:00", "Z0700", " Z0700", "Z07", " UTC", " GMT"} {
				layouts = append(layouts, date+clock+zone)
			}
		}
	}
	var latest atomic.Int32 // the next row is most likely written alike
	return func(cell string) (float64, bool) {
		if t, err := time.Parse(layouts[latest.Load()], cell); err == nil {
			return float64(t.UnixMicro()), true
		}
		for i, layout := range layouts {
			if t, err := time.Parse(layout, cell); err == nil {
				latest.Store(int32(i))
				return float64(t.UnixMicro()), true
			}
		}
		return 0, false
	}
}
