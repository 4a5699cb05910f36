// Tameez detects hate, abuse and sarcasm in code-mixed text.
package main

import (
	"os"

	"github.com/tameez/tameez/internal/cli"
)

func main() { os.Exit(cli.Main()) }
