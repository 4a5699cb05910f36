// Package studies embeds the built-in studies, one YAML file each.
package studies

import "embed"

// Book holds the studies.
//
//go:embed *.yaml
var Book embed.FS
