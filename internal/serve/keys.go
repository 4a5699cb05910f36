package serve

import (
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"unicode"
)

// KeysVariable is the environment variable that may hold API keys.
const KeysVariable = "TAMEEZ_API_KEYS"

const shortestKey = 16

// keys holds digests, which are of one length and so compare in constant time.
type keys [][sha256.Size]byte

// readKeys takes those of the environment and of a file, if one is named. A source that holds none is an error,
// as an unset shell variable must not open the server.
func readKeys(file string) (k keys, err error) {
	if text, set := os.LookupEnv(KeysVariable); set {
		if err := k.add(KeysVariable, text); err != nil {
			return nil, err
		}
	}
	if file == "" {
		return k, nil
	}
	text, err := os.ReadFile(file)
	if err != nil { // the name may be a key that was given by mistake
		return nil, fmt.Errorf("the key file cannot be read: %w", errors.Unwrap(err))
	}
	err = k.add("the key file", strings.TrimPrefix(string(text), "\ufeff"))
	return k, err
}

func (k *keys) add(source, text string) error {
	before := len(*k)
	for line := range strings.Lines(text) {
		if strings.HasPrefix(strings.TrimSpace(line), "#") {
			continue
		}
		for key := range strings.FieldsFuncSeq(line, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
			if len(key) < shortestKey {
				return fmt.Errorf(`key %d of %s is shorter than %d characters: make one with "openssl rand -hex 24"`, len(*k)-before+1, source, shortestKey)
			}
			*k = append(*k, sha256.Sum256([]byte(key)))
		}
	}
	if len(*k) == before {
		return fmt.Errorf("%s holds no key", source)
	}
	return nil
}

// admit looks for a key wherever a client of one of the three APIs puts it.
func (k keys) admit(r *http.Request) bool {
	if r == nil {
		return false
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return strings.EqualFold(scheme, "Bearer") && k.hold(strings.TrimSpace(token)) ||
		k.hold(r.Header.Get("X-Goog-Api-Key")) || k.hold(r.Header.Get("X-Api-Key")) || k.hold(r.URL.Query().Get("key"))
}

func (k keys) hold(key string) bool {
	if key == "" {
		return false
	}
	digest, found := sha256.Sum256([]byte(key)), 0
	for i := range k {
		found |= subtle.ConstantTimeCompare(k[i][:], digest[:])
	}
	return found == 1
}
