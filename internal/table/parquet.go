package table

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

var errBigParquet = fmt.Errorf("the limit for Parquet that is piped or compressed is %d MiB; give the .parquet file by name", maxUnpacked>>20)

func damagedParquet(cause error) error {
	return fileError{fmt.Errorf("the Parquet data is cut short or damaged (%w); fetch or write the file again", cause)}
}

// parquetSource gives each leaf of the schema a column, such as user.id.
type parquetSource struct {
	leaves []parquetLeaf
	names  []string
	groups []parquet.RowGroup // those not yet begun
	rows   parquet.Rows
	left   int64 // rows that the footer still promises
	buffer [64]parquet.Row
	batch  []parquet.Row
	cells  slab
}

type parquetLeaf struct {
	logical format.LogicalTypeValue
	isList  bool
}

func openParquet(in *input, content io.Reader) (_ source, err error) {
	defer recoverAs(damagedParquet, &err)
	var data io.ReaderAt = in
	size := in.size
	if in.file == nil { // Parquet is read from its end
		all, err := readUpToLimit(content, errBigParquet)
		if err != nil {
			return nil, err
		}
		data, size = bytes.NewReader(all), int64(len(all))
	}
	file, err := parquet.OpenFile(data, size, parquet.SkipBloomFilters(true), parquet.SkipPageIndex(true))
	if err != nil {
		return nil, damagedParquet(err)
	}
	for _, group := range file.Metadata().RowGroups {
		for _, c := range group.Columns { // a page is unpacked whole, so refuse beforehand what the footer shows
			if c.MetaData.TotalUncompressedSize/(max(c.MetaData.NumValues, 0)+1) > maxField {
				return nil, errLongField
			}
		}
	}
	s := &parquetSource{left: file.NumRows()}
	for _, group := range file.RowGroups() {
		if group.NumRows() > 0 { // the library cannot read an empty one
			s.groups = append(s.groups, group)
		}
	}
	if s.addLeaves(file.Root(), ""); len(s.leaves) > maxColumns {
		return nil, errManyColumns
	}
	return s, nil
}

func (s *parquetSource) addLeaves(parent *parquet.Column, prefix string) {
	for _, c := range parent.Columns() {
		name := strings.TrimPrefix(prefix+"."+c.Name(), ".")
		if parent.Repeated() && len(parent.Columns()) == 1 || c.Repeated() && c.Name() == "list" {
			name = prefix // a list is written as name.list.element
		}
		if !c.Leaf() {
			s.addLeaves(c, name)
			continue
		}
		leaf := parquetLeaf{isList: c.MaxRepetitionLevel() > 0}
		if logical := c.Type().LogicalType(); logical != nil {
			leaf.logical = logical.Value
		}
		s.leaves, s.names = append(s.leaves, leaf), append(s.names, name)
	}
}

func (s *parquetSource) next() (row Row, err error) {
	defer recoverAs(damagedParquet, &err)
	for len(s.batch) == 0 {
		if err := s.readBatch(); err != nil {
			return Row{}, err
		}
	}
	row = Row{Cells: s.cells.take(len(s.leaves)), literals: s.cells.take(len(s.leaves))}
	for i, values := range s.batch[0].Range {
		row.Cells[i], row.literals[i] = s.leaves[i].cell(values)
		if !utf8.ValidString(row.Cells[i]) {
			return Row{}, fmt.Errorf("%s is not UTF-8, as Parquet requires; write the file again", quoteName(s.names[i]))
		}
	}
	s.batch = s.batch[1:]
	return row, nil
}

func (s *parquetSource) readBatch() error {
	switch {
	case s.rows != nil:
	case len(s.groups) > 0:
		s.rows, s.groups = s.groups[0].Rows(), s.groups[1:]
	case s.left != 0:
		return damagedParquet(errors.New("its footer counts other rows"))
	default:
		return io.EOF
	}
	n, err := s.rows.ReadRows(s.buffer[:])
	if err != nil && !errors.Is(err, io.EOF) {
		return damagedParquet(err)
	}
	s.batch, s.left = s.buffer[:n], s.left-int64(n)
	if n > 0 {
		return nil // the values point into the group's pages, so it stays open
	}
	err = s.rows.Close()
	s.rows = nil
	return err
}

func (s *parquetSource) columns() []string { return s.names }
func (s *parquetSource) place() string     { return "" }
func (s *parquetSource) notes() []string   { return nil }

// cell returns the text and JSON of a value, or of a list as it would be in a JSON file.
func (l parquetLeaf) cell(values []parquet.Value) (cell, literal string) {
	if !l.isList || len(values) == 1 && values[0].IsNull() {
		return l.scalar(values[0])
	}
	items, list, allStrings := make([]string, len(values)), []byte{'['}, true
	for i, v := range values {
		items[i], literal = l.scalar(v)
		allStrings = allStrings && (literal == "" || v.IsNull())
		list = append(Row{Cells: items[i:], literals: []string{literal}}.AppendJSON(list, 0), ',')
	}
	list[len(list)-1] = ']'
	if allStrings {
		return strings.Join(items, "\n"), string(list)
	}
	return string(list), string(list)
}

func (l parquetLeaf) scalar(v parquet.Value) (cell, literal string) {
	if v.IsNull() {
		return "", "null"
	}
	switch t := l.logical.(type) {
	case *format.StringType:
		return string(v.ByteArray()), ""
	case *format.DateType:
		return time.Unix(int64(v.Int32())*24*60*60, 0).UTC().Format(time.DateOnly), ""
	case *format.TimestampType:
		return timestamp(v.Int64(), t.Unit).UTC().Format(time.RFC3339Nano), ""
	case *format.TimeType:
		return timestamp(v.Int64(), t.Unit).UTC().Format("15:04:05.999999999"), ""
	case *format.DecimalType:
		cell = decimal(v, t.Scale)
		return cell, cell
	case *format.UUIDType:
		b := v.ByteArray()
		return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:]), ""
	case *format.IntType:
		if !t.IsSigned && v.Kind() == parquet.Int32 {
			v = parquet.Int64Value(int64(v.Uint32()))
		}
		if !t.IsSigned {
			cell = strconv.FormatUint(v.Uint64(), 10)
			return cell, cell
		}
	}
	return physical(v)
}

func physical(v parquet.Value) (cell, literal string) {
	switch v.Kind() {
	case parquet.Boolean, parquet.Int32, parquet.Int64:
		cell = v.String()
	case parquet.Float:
		return float(float64(v.Float()), 32)
	case parquet.Double:
		return float(v.Double(), 64)
	case parquet.Int96: // Spark's timestamp: nanoseconds, then a Julian day
		const epochDay = 2440588
		t := v.Int96()
		return time.Unix((int64(t[2])-epochDay)*24*60*60, int64(t[1])<<32|int64(t[0])).UTC().Format(time.RFC3339Nano), ""
	default:
		if b := v.ByteArray(); !utf8.Valid(b) {
			return hex.EncodeToString(b), ""
		}
		return string(v.ByteArray()), ""
	}
	return cell, cell
}

func float(x float64, bits int) (cell, literal string) {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return "", "null"
	}
	cell = strconv.FormatFloat(x, 'f', -1, bits)
	return cell, cell
}

func timestamp(n int64, unit format.TimeUnit) time.Time {
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		return time.UnixMilli(n)
	case *format.MicroSeconds:
		return time.UnixMicro(n)
	}
	return time.Unix(0, n)
}

// decimal writes a scaled integer, which is stored plain or as big-endian two's complement.
func decimal(v parquet.Value, scale int32) string {
	const maxScale = 76 // that of the widest decimal in use
	n := new(big.Int)
	switch v.Kind() {
	case parquet.Int32:
		n.SetInt64(int64(v.Int32()))
	case parquet.Int64:
		n.SetInt64(v.Int64())
	default:
		b := v.ByteArray()
		if n.SetBytes(b); len(b) > 0 && b[0] >= 0x80 {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
		}
	}
	scale = min(scale, maxScale)
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	return new(big.Rat).SetFrac(n, unit).FloatString(int(scale))
}
