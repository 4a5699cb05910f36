package catalog

import (
	"bytes"
	_ "embed"
	"fmt"
	"strings"
	"text/template"
	"unicode"

	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/model/metric"
)

//go:embed card.md.tmpl
var cardTemplate string

// card writes the model card.
func (m *Model) card() ([]byte, error) {
	t, err := template.New(cardFile).Funcs(template.FuncMap{
		"count":   dataset.Thousands,
		"join":    strings.Join,
		"metrics": func() []string { return metric.Names },
		"code":    CodeSpan,
		"percent": func(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) },
	}).Parse(cardTemplate)
	if err != nil {
		return nil, err
	}
	var card bytes.Buffer
	err = t.Execute(&card, m)
	return card.Bytes(), err
}

// CodeSpan puts a user's text, such as a label, where it cannot become markup in Markdown.
func CodeSpan(label string) string {
	return "`" + strings.NewReplacer("`", "'", "|", `\|`).Replace(strings.Map(spaceForControl, label)) + "`"
}

func spaceForControl(r rune) rune {
	if unicode.IsControl(r) {
		return ' '
	}
	return r
}
