// Package recipes embeds the built-in recipes, one YAML file each.
package recipes

import "embed"

// Book holds the recipes.
//
//go:embed *.yaml
var Book embed.FS
