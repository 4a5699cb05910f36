//go:build clients

package serve

import (
	"cmp"
	"os"
	"os/exec"
	"testing"
)

// TestRealClients needs a Python, named by TAMEEZ_PYTHON, that has bench/clients/requirements.txt.
func TestRealClients(t *testing.T) {
	s := start(t, "key_file: "+write(t, testKey))
	python := cmp.Or(os.Getenv("TAMEEZ_PYTHON"), "python3")
	for name, words := range map[string][]string{
		"google-api-python-client": {python, "perspective_client.py"},
		"openai-python":            {python, "openai_client.py"},
		"openai-go":                {"go", "run", "-C", "openai-go", "."},
	} {
		t.Run(name, func(t *testing.T) {
			command := exec.CommandContext(t.Context(), words[0], append(words[1:], s.URL(), testKey)...)
			command.Dir = "../../bench/clients"
			if words[0] == python { // Go sends nothing for loopback to a proxy, but Python would
				command.Env = append(os.Environ(), "no_proxy=127.0.0.1")
			}
			if output, err := command.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, output)
			}
		})
	}
}
