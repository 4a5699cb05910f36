// Package corpus reads the public data sets on which the word model is fitted
// and measured. The product does not link it.
package corpus

import (
	"compress/gzip"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// A Row maps the names of columns to their values.
type Row map[string]string

// Read reads the file name.csv.gz in the data folder.
func Read(folder, name string) ([]Row, error) {
	file, err := os.Open(filepath.Join(folder, name+".csv.gz"))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name(), err)
	}
	records, err := csv.NewReader(unzipped).ReadAll()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name(), err)
	}
	if len(records) < 2 {
		return nil, fmt.Errorf("%s has no rows", file.Name())
	}
	rows := make([]Row, len(records)-1)
	for i, record := range records[1:] {
		rows[i] = Row{}
		for column, name := range records[0] {
			rows[i][name] = record[column]
		}
	}
	return rows, nil
}

// InOtherLanguage reports whether a Dravidian data set marks the row as not in its language.
func (r Row) InOtherLanguage() bool {
	return r["label"] == "not-Tamil" || r["label"] == "not-malayalam"
}

var (
	noise = regexp.MustCompile(`https?://\S+|[@#][\pL\pM\d_]+|&#?\w+;|<[\w ]+>|['’]`)
	word  = regexp.MustCompile(`\pL[\pL\pM\x{200C}\x{200D}]*`)
)

// Words returns the lower-case words of a comment, without its links, mentions,
// hashtags, entities and placeholders.
func Words(text string) []string {
	return word.FindAllString(noise.ReplaceAllString(strings.ToLower(text), ""), -1)
}
