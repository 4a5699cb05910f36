package hub

import (
	"cmp"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// settings are the variables of huggingface_hub.
type settings struct {
	endpoint            *url.URL
	cacheDir, tokenPath string
	offline             error // what each request fails with, or nil
	isQuiet             bool
	isAnonymous, copies bool
	lookUpTimeout       time.Duration
	stallTimeout        time.Duration
}

func readSettings() (settings, error) {
	endpoint, err := url.Parse(strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/"))
	if err != nil || endpoint.Host == "" || endpoint.Scheme != "https" && endpoint.Scheme != "http" {
		return settings{}, errors.New("HF_ENDPOINT is not an address; write it like https://huggingface.co")
	}
	home := cmp.Or(os.Getenv("HF_HOME"), filepath.Join(cmp.Or(os.Getenv("XDG_CACHE_HOME"), "~/.cache"), "huggingface"))
	s := settings{
		endpoint:      endpoint,
		cacheDir:      expand(cmp.Or(os.Getenv("HF_HUB_CACHE"), os.Getenv("HUGGINGFACE_HUB_CACHE"), filepath.Join(home, "hub"))),
		tokenPath:     expand(cmp.Or(os.Getenv("HF_TOKEN_PATH"), filepath.Join(home, "token"))),
		isQuiet:       isTrue(os.Getenv("HF_HUB_DISABLE_PROGRESS_BARS")),
		isAnonymous:   isTrue(os.Getenv("HF_HUB_DISABLE_IMPLICIT_TOKEN")),
		copies:        isTrue(os.Getenv("HF_HUB_DISABLE_SYMLINKS")),
		lookUpTimeout: timeout("HF_HUB_ETAG_TIMEOUT"),
		stallTimeout:  timeout("HF_HUB_DOWNLOAD_TIMEOUT"),
	}
	if isTrue(cmp.Or(os.Getenv("HF_HUB_OFFLINE"), os.Getenv("TRANSFORMERS_OFFLINE"))) {
		s.offline = errOffline
	}
	if s.cacheDir == "" {
		return settings{}, errors.New("there is no home folder to keep models in; set HF_HOME to a folder")
	}
	return s, nil
}

// token is read only when a request is made, so that a cached model needs no access to it.
func (s settings) token() string {
	if s.isAnonymous {
		return ""
	}
	if token := strings.TrimSpace(cmp.Or(os.Getenv("HF_TOKEN"), os.Getenv("HUGGING_FACE_HUB_TOKEN"))); token != "" {
		return token
	}
	saved, _ := os.ReadFile(s.tokenPath) // public models need none, and a refusal says that none was sent
	return strings.TrimSpace(string(saved))
}

func isTrue(value string) bool {
	return slices.Contains([]string{"1", "ON", "YES", "TRUE"}, strings.ToUpper(value))
}

func timeout(variable string) time.Duration {
	if seconds, err := strconv.ParseFloat(os.Getenv(variable), 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, 1e9) * float64(time.Second))
	}
	return 10 * time.Second
}

// expand fills in variables that are set and a leading ~. It gives "" if there is no home folder for the ~.
func expand(path string) string {
	if rest, ok := strings.CutPrefix(path, "~"); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
		home, err := os.UserHomeDir()
		if err != nil {
			return ""
		}
		path = home + rest
	}
	return os.Expand(path, func(name string) string { return cmp.Or(os.Getenv(name), "$"+name) })
}
