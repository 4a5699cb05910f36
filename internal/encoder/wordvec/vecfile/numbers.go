package vecfile

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
)

// blanks separate fields. Other white space, such as a no-break space, is part of a word.
const blanks = " \t\r"

var space = []byte(" ")

func isBlank(c byte) bool { return c == ' ' || c == '\t' || c == '\r' }

// cutField gives the first field of a text, which shares its capacity, and what follows.
func cutField(text []byte) (field, rest []byte) {
	from := 0
	for from < len(text) && isBlank(text[from]) {
		from++
	}
	to := from
	for to < len(text) && !isBlank(text[to]) {
		to++
	}
	return text[from:to], text[to:]
}

func fields(line []byte) (parts [][]byte) {
	for field, rest := cutField(line); len(field) > 0; field, rest = cutField(rest) {
		parts = append(parts, field)
	}
	return parts
}

func isNumber(field []byte) bool {
	_, err := strconv.ParseFloat(string(field), 32)
	return !errors.Is(err, strconv.ErrSyntax)
}

func hasDecimalComma(field []byte) bool {
	whole, fraction, found := bytes.Cut(field, []byte(","))
	return found && isNumber(slices.Concat(whole, []byte("."), fraction))
}

func isFinite(value float32) bool { return value-value == 0 }

// parseValues fills a row from the fields of a text.
func parseValues(row []float32, text []byte) error {
	for i := range row {
		value, size := plainDecimal(text)
		if size > 0 {
			row[i], text = value, text[size:]
			continue
		}
		var field []byte
		field, text = cutField(text)
		exact, err := strconv.ParseFloat(string(field), 32)
		if row[i] = float32(exact); err == nil && isFinite(row[i]) {
			continue
		}
		if len(field) == 0 {
			return fmt.Errorf("the word has %d values, not %d; correct or remove the line", i, len(row))
		}
		if hasDecimalComma(field) {
			return fmt.Errorf("value %d is %.40q; write it with a decimal point", i+1, field)
		}
		return fmt.Errorf("value %d is %.40q, not a finite number; correct or remove the line", i+1, field)
	}
	if extra, _ := cutField(text); len(extra) > 0 {
		return fmt.Errorf("the word has more than %d values; correct or remove the line", len(row))
	}
	return nil
}

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14}

// plainDecimal reads the likes of "-0.12345", with the space after it, to the same bits as strconv and several
// times as fast. For any other form it gives a size of zero.
func plainDecimal(text []byte) (value float32, size int) {
	if len(text) < 4 {
		return 0, 0
	}
	sign := 0
	if text[0] == '-' {
		sign = 1
	}
	digits := int64(text[sign] - '0')
	if digits > 9 || text[sign+1] != '.' {
		return 0, 0
	}
	end := sign + 2
	for ; end < len(text) && text[end]-'0' <= 9; end++ {
		digits = 10*digits + int64(text[end]-'0')
	}
	places := end - sign - 2
	if end == len(text) || text[end] != ' ' || places >= len(powersOfTen) {
		return 0, 0
	}
	// Both numbers are exact, so the quotient is rounded once. A second rounding can only err from a tie.
	quotient := float64(digits) / powersOfTen[places]
	if math.Float64bits(quotient)&(1<<29-1) == 1<<28 {
		return 0, 0
	}
	return math.Float32frombits(math.Float32bits(float32(quotient)) | uint32(sign)<<31), end + 1
}
