package transformer

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strconv"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/text/tokenize"
)

// copier keeps the contents of each file that is opened through it.
type copier struct {
	folder fs.FS
	files  model.Files
}

func (c copier) Open(name string) (fs.File, error) {
	const largest = 128 << 20 // the tokenizer refuses more
	if info, err := fs.Stat(c.folder, name); err != nil {
		return nil, err
	} else if info.Size() <= largest {
		if c.files[name], err = fs.ReadFile(c.folder, name); err != nil {
			return nil, err
		}
	}
	return c.folder.Open(name)
}

// addedToken is an entry of Hugging Face's lists. It takes the space before it, which would otherwise be a token too.
type addedToken struct {
	ID         *int32 `json:"id,omitempty"`
	Content    string `json:"content"`
	SingleWord bool   `json:"single_word"`
	StripLeft  bool   `json:"lstrip"`
	StripRight bool   `json:"rstrip"`
	Normalized bool   `json:"normalized"`
	Special    bool   `json:"special"`
}

// tokenizerFiles gives the files of a checkpoint's tokenizer, with tokens added as add_tokens would.
func tokenizerFiles(folder fs.FS, tokens []string) (model.Files, error) {
	files := model.Files{}
	before, err := tokenize.Load(copier{folder, files})
	if err != nil {
		return nil, err
	}
	tokens = slices.DeleteFunc(slices.Clone(tokens), func(token string) bool {
		id, known := before.ID(token)
		read := before.Append(nil, token)
		return known && len(read) == 1 && read[0].ID == id
	})
	if len(tokens) == 0 {
		return files, nil
	}
	after := before.With(tokens)
	var list []json.RawMessage
	byID, ids := object{}, object{}
	for _, token := range tokens {
		id, _ := after.ID(token)
		list = append(list, encode(addedToken{ID: &id, Content: token, StripLeft: true}))
		byID[strconv.Itoa(int(id))], ids[token] = encode(addedToken{Content: token, StripLeft: true}), encode(id)
	}

	// Each list that the files have must agree. A checkpoint that has none gets the oldest kind.
	listed := false
	if files["tokenizer.json"] != nil {
		listed, err = true, edit(files, "tokenizer.json", func(o object) error {
			var old []json.RawMessage
			err := decode(o["added_tokens"], &old)
			o["added_tokens"] = encode(append(old, list...))
			return err
		})
	}
	if err == nil && files["tokenizer_config.json"] != nil {
		err = edit(files, "tokenizer_config.json", func(o object) error {
			var old object
			err := decode(o["added_tokens_decoder"], &old)
			if old != nil {
				listed, o["added_tokens_decoder"] = true, encode(old.with(byID))
			}
			return err
		})
	}
	if err == nil && !listed {
		err = edit(files, "added_tokens.json", func(o object) error { o.with(ids); return nil })
	}
	return files, err
}

// object is a JSON object whose values are left as they were written.
type object map[string]json.RawMessage

func (o object) with(more object) object {
	maps.Copy(o, more)
	return o
}

// edit changes one of the files, which is made if it is missing.
func edit(files model.Files, name string, change func(object) error) error {
	var o object
	err := decode(files[name], &o)
	if o = (object{}).with(o); err == nil {
		err = change(o)
	}
	if err != nil {
		return fmt.Errorf("%s is damaged: %w", name, err)
	}
	files[name] = encode(o)
	return nil
}

func decode[T any](data []byte, into *T) error {
	if data == nil {
		return nil
	}
	return json.Unmarshal(data, into)
}

func encode[T any](value T) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // each value has been parsed, or is plain
	return out.Bytes()
}
