package tokenize

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tameez/tameez/internal/text/tokenize/prepare"
	"github.com/tameez/tameez/internal/text/tokenize/subword"
)

const tokenizerFile = "tokenizer.json"

// design describes a tokenizer in the terms of tokenizer.json. A class fills one in from the older files too.
type design struct {
	Added        []addedToken `json:"added_tokens"`
	Normalizer   prepare.Step `json:"normalizer"`
	PreTokenizer prepare.Step `json:"pre_tokenizer"`
	Model        modelDesign  `json:"model"`
	Processor    processor    `json:"post_processor"`
	Padding      struct {
		Token string `json:"pad_token"`
	} `json:"padding"`
}

type modelDesign struct {
	Type   string    `json:"type"`
	Vocab  pieceList `json:"vocab"`
	Merges mergeList `json:"merges"`

	Unknown      string  `json:"unk_token"`
	UnknownID    *int    `json:"unk_id"`
	InnerPrefix  string  `json:"continuing_subword_prefix"`
	EndSuffix    string  `json:"end_of_word_suffix"`
	MaxChars     int     `json:"max_input_chars_per_word"`
	Dropout      float64 `json:"dropout"`
	FuseUnknown  bool    `json:"fuse_unk"`
	ByteFallback bool    `json:"byte_fallback"`
	IgnoreMerges bool    `json:"ignore_merges"`
}

const (
	wordPiece = "WordPiece"
	unigram   = "Unigram"
	bpe       = "BPE"
)

// parseDesign reads tokenizer.json, turning each score's digits into a number with parseScore.
func parseDesign(content string, parseScore func(string) (float64, error)) (design, error) {
	d := design{Model: modelDesign{
		Vocab:  pieceList{source: source(content), parseScore: parseScore},
		Merges: mergeList{source: source(content)},
	}}
	if err := parseJSON(tokenizerFile, content, &d); err != nil {
		return d, err
	}
	// Older files do not name their model.
	switch m := &d.Model; {
	case m.Vocab.scored:
		m.Type = cmp.Or(m.Type, unigram)
	case m.Merges.merges != nil:
		m.Type = cmp.Or(m.Type, bpe)
	case m.MaxChars != 0:
		m.Type = cmp.Or(m.Type, wordPiece)
	}
	return d, nil
}

// source is the whole JSON text that a decoder reads. Slicing it spares an allocation for each piece.
type source string

func (s source) value(dec *jsontext.Decoder) (string, error) {
	raw, err := dec.ReadValue()
	end := int(dec.InputOffset())
	return string(s[end-len(raw) : end]), err
}

func (s source) text(dec *jsontext.Decoder) (string, error) {
	value, err := s.value(dec)
	if err != nil {
		return "", err
	}
	return unquote(value)
}

// unquote takes a valid JSON value.
func unquote(value string) (string, error) {
	if !strings.HasPrefix(value, `"`) {
		return "", errShape
	}
	if strings.IndexByte(value, '\\') < 0 && value[len(value)-1] == '"' && len(value) > 1 {
		return value[1 : len(value)-1], nil
	}
	text, err := jsontext.AppendUnquote(nil, value)
	return string(text), err
}

// pieceList is a vocabulary: an object from text to id, or an array of [text, score].
type pieceList struct {
	source
	parseScore func(string) (float64, error)
	pieces     []subword.Piece
	scored     bool
}

func (l *pieceList) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	l.scored, l.pieces = dec.PeekKind() == '[', nil
	if l.scored {
		return eachMember(dec, '[', func() error { return l.readScored(dec) })
	}
	return eachMember(dec, '{', func() error {
		text, err := l.text(dec)
		if err != nil {
			return err
		}
		digits, err := l.value(dec)
		id, notNumber := strconv.ParseInt(digits, 10, 32)
		l.pieces = appendDoubling(l.pieces, subword.Piece{Text: text, ID: int32(id)})
		return cmp.Or(err, notNumber)
	})
}

// readScored takes an entry whole and cuts it at its last comma, which is twice as fast as reading its four tokens.
func (l *pieceList) readScored(dec *jsontext.Decoder) error {
	entry, err := l.value(dec)
	comma := strings.LastIndexByte(entry, ',')
	if err != nil || comma < 0 || entry[0] != '[' {
		return cmp.Or(err, errShape)
	}
	text, notText := unquote(strings.TrimSpace(entry[1:comma]))
	score, notNumber := l.parseScore(strings.TrimSpace(entry[comma+1 : len(entry)-1]))
	l.pieces = appendDoubling(l.pieces, subword.Piece{Text: text, ID: int32(len(l.pieces)), Score: score})
	return cmp.Or(notText, notNumber)
}

// appendDoubling copies a long list less often than append, which grows it by a quarter.
func appendDoubling[T any](list []T, item T) []T {
	if len(list) == cap(list) {
		list = append(make([]T, 0, max(1024, 2*len(list))), list...)
	}
	return append(list, item)
}

func exactScore(number string) (float64, error) { return strconv.ParseFloat(number, 64) }

// serdeScore rounds twice, as the tokenizers library does when it reads the file itself. The last bit decides
// between spellings that would tie, such as those of "!!!!!".
func serdeScore(number string) (float64, error) {
	mantissa, power, _ := strings.Cut(strings.ToLower(number), "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits, notDigits := strconv.ParseInt(whole+fraction, 10, 64)
	exponent, notExponent := strconv.Atoi(cmp.Or(power, "0"))
	if exponent -= len(fraction); notDigits != nil || notExponent != nil || exponent >= 0 || exponent < -308 {
		return exactScore(number)
	}
	return float64(digits) / math.Pow10(-exponent), nil
}

// mergeList is an array of "left right" or of [left, right].
type mergeList struct {
	source
	merges []subword.Merge
}

func (l *mergeList) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	l.merges = []subword.Merge{}
	return eachMember(dec, '[', func() error {
		if dec.PeekKind() != '[' {
			line, err := l.text(dec)
			return cmp.Or(err, l.addLine(line))
		}
		pair := make([]string, 0, 2)
		err := eachMember(dec, '[', func() error {
			text, err := l.text(dec)
			pair = append(pair, text)
			return err
		})
		if err != nil || len(pair) != 2 {
			return cmp.Or(err, errShape)
		}
		l.merges = appendDoubling(l.merges, subword.Merge{Left: pair[0], Right: pair[1]})
		return nil
	})
}

func (l *mergeList) addLine(line string) error {
	if strings.HasPrefix(line, "#version") {
		return nil
	}
	left, right, found := strings.Cut(line, " ")
	if !found || strings.Contains(right, " ") {
		return errShape
	}
	l.merges = appendDoubling(l.merges, subword.Merge{Left: left, Right: right})
	return nil
}
