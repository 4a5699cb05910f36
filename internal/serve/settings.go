package serve

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"os"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/tameez/tameez/internal/serve/api"
	"github.com/tameez/tameez/internal/serve/openai"
	"github.com/tameez/tameez/internal/serve/perspective"
	"github.com/tameez/tameez/internal/serve/roster"
	"github.com/tameez/tameez/internal/workflow"
)

// Settings is what a settings file may hold. It holds no key.
type Settings struct {
	Addr    string `yaml:"addr"`
	KeyFile string `yaml:"key_file"`
	// NoKey lets a server without keys listen beyond loopback.
	NoKey bool `yaml:"no_key"`
	// Hosts are the names, besides localhost and addresses, that a server without keys answers to.
	Hosts []string `yaml:"hosts"`
	// Drain is how long a server that is told to stop goes on answering, while it says that it is not ready.
	Drain       time.Duration        `yaml:"drain"`
	Models      []roster.Spec        `yaml:"models"`
	Limits      api.Limits           `yaml:"limits"`
	Perspective perspective.Settings `yaml:"perspective"`
	OpenAI      openai.Settings      `yaml:"openai"`
}

// DefaultSettings lack only the models.
func DefaultSettings() Settings {
	return Settings{Addr: "127.0.0.1:8080", Limits: api.DefaultLimits(), Perspective: perspective.DefaultSettings()}
}

// Read sets what a YAML file names. An unknown key is an error.
func (s *Settings) Read(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	if err = decoder.Decode(s); err == nil && !errors.Is(decoder.Decode(new(yaml.Node)), io.EOF) {
		err = errors.New("it holds more than one document")
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return fmt.Errorf("%s: %s", path, strings.Join(strings.Fields(err.Error()), " "))
	}
	return nil
}

// Validate finds what is wrong before any model is loaded.
func (s *Settings) Validate() error {
	if _, _, err := net.SplitHostPort(s.Addr); err != nil {
		return fmt.Errorf("the address %q is not HOST:PORT, such as 127.0.0.1:8080", s.Addr)
	}
	if slices.ContainsFunc(s.Hosts, func(host string) bool { return strings.ContainsAny(host, ":/*") }) {
		return errors.New("a host is a whole name with no scheme or port, such as moderation.internal")
	}
	if s.Drain < 0 {
		return errors.New("drain cannot be negative")
	}
	for _, m := range s.mappings() {
		if m.Model != "" && !slices.ContainsFunc(s.Models, func(spec roster.Spec) bool { return spec.Name == m.Model }) {
			return fmt.Errorf("%s names the model %q, which is not served", m.setting, m.Model)
		}
	}
	return cmp.Or(roster.Validate(s.Models), s.Limits.Validate(), s.Perspective.Validate(), s.OpenAI.Validate())
}

// mapping is one attribute or category that the settings name.
type mapping struct {
	roster.Target
	setting, name string
	signal        func(m *roster.Live, name string) *workflow.Signal
}

func (s *Settings) mappings() (all []mapping) {
	for _, name := range slices.Sorted(maps.Keys(s.Perspective.Attributes)) {
		all = append(all, mapping{s.Perspective.Attributes[name], "perspective.attributes." + name, name, s.Perspective.Signal})
	}
	for _, name := range slices.Sorted(maps.Keys(s.OpenAI.Categories)) {
		all = append(all, mapping{s.OpenAI.Categories[name], "openai.categories." + name, name, s.OpenAI.Signal})
	}
	return all
}

// check refuses a model that lacks a score which it is asked to give.
func (s *Settings) check(live *roster.Live) error {
	for _, m := range s.mappings() {
		if cmp.Or(m.Model, s.Models[0].Name) == live.Name && m.signal(live, m.name) == nil {
			return fmt.Errorf("it has no score for %s: set label there to one of %s and, if the model was fitted to that attribute, to the one that it was fitted from", m.setting, live.Signals.Names())
		}
	}
	return nil
}
