package table

import (
	"archive/zip"
	"bytes"
	"errors"
	"slices"
	"testing"
)

func TestWorkbook(t *testing.T) {
	book := fixture(t, "comments.xlsx")
	for _, file := range []string{"a.xlsx", "-"} {
		got := load(t, file, book, Options{Want: Want{NeedLabels: true}})
		got.wantRows(t, cells{
			{"1234567890123456789", "kya haal, bhai", "clean", "2024-01-31 10:30:00", "TRUE", "0.125"},
			{"1234567890123456789", "1e5", "abusive", "2024-02-01", "FALSE", "1234.5"},
			{"1000000000000000000", "", "clean", "", "", ""},
		})
		wantParts(t, got.Notes, `read the sheet "Data"`, `"About"`, "1 title row")
	}
	for _, sheet := range []string{"about", "1"} {
		load(t, "a.xlsx", book, Options{Sheet: sheet}).wantRows(t, cells{{"About this export"}})
	}
	load(t, "a.xlsx", book, Options{Sheet: "Sheet9"}).wantError(t, "--sheet", `"About", "Data"`)
	load(t, "a.xlsx", book[:len(book)/2], Options{}).wantError(t, "cut short")
}

func TestBadWorkbooks(t *testing.T) {
	const sheet, cut = "xl/worksheets/sheet1.xml", "<worksheet><sheetData><row>"
	for want, part := range map[string]zip.FileHeader{
		"256 MiB":           {Name: sheet, UncompressedSize64: maxUnpacked + 1},
		"not valid XML":     {Name: sheet, UncompressedSize64: uint64(len(cut))},
		"no .xlsx workbook": {Name: "comments.csv"},
	} {
		var b bytes.Buffer
		z := zip.NewWriter(&b)
		part.CompressedSize64 = uint64(len(cut))
		w, err := z.CreateRaw(&part)
		if err != nil {
			t.Fatal(err)
		}
		_, err = w.Write([]byte(cut))
		if err := errors.Join(err, z.Close()); err != nil {
			t.Fatal(err)
		}
		load(t, "a.xlsx", b.String(), Options{}).wantError(t, want)
	}
}

func TestParquet(t *testing.T) {
	columns := []string{"id", "unsigned", "text", "context", "share", "ok", "at", "day", "price", "user.name", "spans"}
	want := []string{
		`1234567890123456789,18446744073709551615,"kya haal, bhai",["old","new"],0.1,true,"2024-01-31T10:30:00Z","1969-12-31",-1.50,"asha",[1,2]`,
		`-5,1,"तुम पागल हो",["only"],1,false,"2024-01-31T10:30:00Z","1969-12-31",12.25,null,[3]`,
		`null,null,null,null,null,null,null,null,null,null,null`,
	}
	arrow := fixture(t, "arrow.parquet")
	for _, got := range []result{
		load(t, "a.parquet", arrow, Options{}),
		load(t, "-", arrow, Options{}),
		load(t, "a.parquet.gz", gzipped(t, arrow), Options{}),
		load(t, "a.parquet", fixture(t, "int96.parquet"), Options{}),
	} {
		if !slices.Equal(got.Columns, columns) || !slices.Equal(got.JSON, want) || got.Rows[0][3] != "old\nnew" {
			t.Errorf("got %q, %q, %s", got.Columns, got.JSON, got.Err)
		}
	}
	load(t, "a.parquet", arrow[:len(arrow)/2], Options{}).wantError(t, "cut short")
	load(t, "a.parquet", fixture(t, "empty.parquet"), Options{}).wantError(t, "has no rows")
}
