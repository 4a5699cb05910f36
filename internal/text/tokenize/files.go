package tokenize

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/tameez/tameez/internal/text/tokenize/prepare"
)

// maxFileSize is several times the largest real tokenizer.json.
const maxFileSize = 128 << 20

// read gives a file's content as one string, which a vocabulary's pieces can share while it loads.
func read(folder fs.FS, name string) (content string, found bool, err error) {
	file, err := folder.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return "", false, nil
	} else if err != nil {
		return "", false, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", false, err
	}
	var text strings.Builder
	if info.Size() <= maxFileSize {
		text.Grow(int(max(0, info.Size())))
		if _, err := io.Copy(&text, io.LimitReader(file, maxFileSize+1)); err != nil {
			return "", false, err
		}
	}
	if max(info.Size(), int64(text.Len())) > maxFileSize {
		return "", false, fmt.Errorf("%s is larger than %d MiB", name, maxFileSize>>20)
	}
	if strings.HasPrefix(text.String(), "version https://git-lfs") {
		return "", false, fmt.Errorf("%s is a Git LFS pointer: run git lfs pull", name)
	}
	return text.String(), true, nil
}

// lastNameWins reads JSON as Python does.
func lastNameWins() json.Options { return jsontext.AllowDuplicateNames(true) }

func parseJSON[T any](name, content string, into *T) error {
	limits := json.WithUnmarshalers(json.JoinUnmarshalers(atMost[prepare.Step](1024), atMost[processor](1024), atMost[addedToken](1<<20)))
	return damaged(name, json.UnmarshalRead(strings.NewReader(content), into, lastNameWins(), limits))
}

// atMost limits how many values of a type a file holds, since two bytes of JSON can make a large struct.
func atMost[T any](limit int) *json.Unmarshalers {
	return json.UnmarshalFromFunc(func(*jsontext.Decoder, *T) error {
		if limit--; limit < 0 {
			return errShape
		}
		return errors.ErrUnsupported // decode it as usual
	})
}

// readJSON leaves into alone if the file is missing.
func readJSON[T any](folder fs.FS, name string, into *T) error {
	content, found, err := read(folder, name)
	if !found {
		return err
	}
	return parseJSON(name, content, into)
}

// damaged names the file that could not be parsed, without the Go types that package json speaks of.
func damaged(name string, err error) error {
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		return fmt.Errorf("%s is damaged: unexpected value at %.80q", name, wrong.JSONPointer)
	}
	if broken, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("%s is damaged: it stops being JSON at byte %d", name, broken.ByteOffset)
	}
	if err != nil {
		return fmt.Errorf("%s is damaged: %w", name, err)
	}
	return nil
}

// errShape is for a JSON value of the wrong kind. Package json adds where it stands.
var errShape = errors.New("unexpected value")

// eachMember calls visit with the decoder before each member of an array, or each name of an object.
func eachMember(dec *jsontext.Decoder, kind jsontext.Kind, visit func() error) error {
	if open, err := dec.ReadToken(); err != nil {
		return err
	} else if open.Kind() != kind {
		return errShape
	}
	for next := dec.PeekKind(); next != ']' && next != '}'; next = dec.PeekKind() {
		if err := visit(); err != nil {
			return err
		}
	}
	_, err := dec.ReadToken()
	return err
}

func valueOr[T any](setting *T, fallback T) T {
	if setting == nil {
		return fallback
	}
	return *setting
}
