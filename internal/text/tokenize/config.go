package tokenize

import (
	"cmp"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// config is tokenizer_config.json, with what older checkpoints keep in files beside it.
type config struct {
	Class          string   `json:"tokenizer_class"`
	MaxLength      *float64 `json:"model_max_length"`
	OldMaxLength   float64  `json:"max_len"`
	Lowercase      *bool    `json:"do_lower_case"`
	StripAccents   *bool    `json:"strip_accents"`
	SpaceHan       *bool    `json:"tokenize_chinese_chars"`
	AddPrefixSpace *bool    `json:"add_prefix_space"`
	TrimOffsets    *bool    `json:"trim_offsets"`
	SplitByPunct   bool     `json:"split_by_punct"`
	SplitSpecial   bool     `json:"split_special_tokens"`
	Legacy         bool     `json:"legacy"`
	AddBegin       bool     `json:"add_bos_token"`
	AddEnd         bool     `json:"add_eos_token"`
	Language       string   `json:"src_lang"`
	UnknownID      *int     `json:"unk_id"`

	Added      map[int32]addedToken `json:"added_tokens_decoder"`
	Extra      specials             `json:"extra_special_tokens"`
	Additional specials             `json:"additional_special_tokens"` // the older name

	named  [roles]*special // nil where the class's default holds
	others []special       // named by keys such as image_token
}

// special is a token as a config gives it: a string, an object, or null for none.
type special struct {
	addedToken
	bare bool // a string, whose options are the class's to choose
}

func bareSpecial(content string) special {
	return special{addedToken{Content: content, Special: true}, true}
}

func (s *special) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() == '{' {
		return json.UnmarshalDecode(dec, &s.addedToken)
	}
	*s = bareSpecial("")
	return json.UnmarshalDecode(dec, &s.Content)
}

// specials is a list of tokens, or an object that names them.
type specials struct{ list, named []special }

func (s *specials) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '{' {
		return json.UnmarshalDecode(dec, &s.list)
	}
	return eachMember(dec, '{', func() error {
		if err := dec.SkipValue(); err != nil {
			return err
		}
		s.named = append(s.named, special{})
		return json.UnmarshalDecode(dec, &s.named[len(s.named)-1])
	})
}

var roleKeys = [roles]string{"bos_token", "eos_token", "unk_token", "sep_token", "pad_token", "cls_token", "mask_token"}

// read lays a file over c.
func (c *config) read(folder fs.FS, name string) error {
	content, found, err := read(folder, name)
	if !found {
		return err
	}
	if err := parseJSON(name, content, c); err != nil {
		return err
	}
	dec := jsontext.NewDecoder(strings.NewReader(content), lastNameWins())
	return damaged(name, eachMember(dec, '{', func() error {
		key, err := dec.ReadToken()
		if err != nil {
			return err
		}
		name, token := key.String(), new(special)
		if role := slices.Index(roleKeys[:], name); role >= 0 {
			c.named[role] = token
			return json.UnmarshalDecode(dec, token)
		}
		if !strings.HasSuffix(name, "_token") || dec.PeekKind() != '"' && dec.PeekKind() != '{' {
			return dec.SkipValue()
		}
		err = json.UnmarshalDecode(dec, token)
		c.others = append(c.others, *token)
		return err
	}))
}

func readConfig(folder fs.FS) (*config, error) {
	c := new(config)
	if err := c.read(folder, "tokenizer_config.json"); err != nil {
		return nil, err
	}
	if c.Additional.list != nil && len(c.Extra.list)+len(c.Extra.named) == 0 {
		c.Extra.list, c.Additional.list = c.Additional.list, nil
	}
	return c, nil
}

// readOlderFiles finds the added tokens of a checkpoint whose config does not list them.
func (c *config) readOlderFiles(folder fs.FS, inTokenizerFile []addedToken) error {
	if c.Added != nil {
		return nil
	}
	var ids map[string]int32
	inConfig := c.Extra.list
	c.Extra.list = nil
	if err := cmp.Or(c.read(folder, "special_tokens_map.json"), readJSON(folder, "added_tokens.json", &ids)); err != nil {
		return err
	}
	if inConfig != nil {
		c.Extra.list = slices.Insert(inConfig, len(inConfig), c.Extra.list...)
	}
	isSpecial := map[string]bool{}
	for _, token := range c.Extra.list {
		isSpecial[token.Content] = true
	}
	for _, token := range c.named {
		isSpecial[valueOr(token, special{}).Content] = true
	}
	c.Added = map[int32]addedToken{}
	for _, content := range slices.Sorted(maps.Keys(ids)) {
		c.Added[ids[content]] = addedToken{Content: content, Special: isSpecial[content]}
	}
	for _, token := range inTokenizerFile {
		c.Added[token.ID] = token
	}
	return nil
}

// addedTokens lists what transformers adds after those of a tokenizer that it runs as saved, in its order:
// the numbered tokens, then the special ones that are not there yet.
func (c *config) addedTokens(saved []addedToken, named [roles]special) []addedToken {
	tokens := slices.Clone(saved)
	for _, id := range slices.Sorted(maps.Keys(c.Added)) {
		tokens = append(tokens, c.Added[id])
	}
	hasRole := map[string]bool{}
	specials := slices.Concat(named[:], c.others, c.Extra.named)
	for _, token := range specials {
		hasRole[token.Content] = true
	}
	additional := c.Additional.list
	if c.Extra.list != nil {
		additional = c.Extra.list
	}
	listed, seen := map[string]bool{}, map[special]bool{}
	for _, token := range tokens {
		listed[token.Content] = true
	}
	for _, token := range append(specials, additional...) {
		if !listed[token.Content] && !seen[token] {
			tokens, seen[token] = append(tokens, token.addedToken), true
		}
	}
	for i := range tokens {
		tokens[i].Special = tokens[i].Special || hasRole[tokens[i].Content]
	}
	return tokens
}

// maxLength ignores the 1e30 that stands for no limit.
func (c *config) maxLength() int {
	if length := valueOr(c.MaxLength, c.OldMaxLength); length >= 1 && length <= 1<<24 {
		return int(length)
	}
	return 0
}
