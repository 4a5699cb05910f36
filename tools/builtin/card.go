package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"strings"
	"text/template"

	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/model/metric"
)

//go:embed card.md.tmpl
var cardTemplate string

var languageNames = map[string]string{"en": "English", "hi": "Hindi", "ta": "Tamil", "ml": "Malayalam"}

func (f *figures) card() ([]byte, error) {
	t, err := template.New(cardFile).Funcs(template.FuncMap{
		"count":     dataset.Thousands,
		"language":  func(code string) string { return languageNames[code] },
		"percent":   func(share metric.Figure) string { return fmt.Sprintf("%.1f%%", 100*float64(share)) },
		"negatives": func(r result) int { return r.Rows - r.Positives },
		"passedIn":  f.passedIn,
	}).Parse(cardTemplate)
	if err != nil {
		return nil, err
	}
	var card bytes.Buffer
	err = t.Execute(&card, f)
	return card.Bytes(), err
}

// passedIn names the languages for which an output may be offered.
func (f *figures) passedIn(output string) string {
	var names []string
	for _, h := range f.HeldOut {
		if h.Output == output && h.Passes() {
			names = append(names, languageNames[h.Language])
		}
	}
	return strings.Join(names, ", ")
}
