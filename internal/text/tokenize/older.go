package tokenize

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tameez/tameez/internal/text/tokenize/prepare"
	"github.com/tameez/tameez/internal/text/tokenize/subword"
)

// require reads a file that must stand in for tokenizer.json.
func require(folder fs.FS, names ...string) (name, content string, err error) {
	for _, name := range names {
		if content, found, err := read(folder, name); found || err != nil {
			return name, content, err
		}
	}
	return "", "", fmt.Errorf("the checkpoint needs %s or %s: %w", tokenizerFile, strings.Join(names, " or "), fs.ErrNotExist)
}

// readVocabText reads vocab.txt, where a token's id is its line.
func (l *loader) readVocabText() error {
	name, content, err := require(l.folder, wordListFile)
	if err != nil {
		return err
	}
	if !utf8.ValidString(content) {
		return fmt.Errorf("%s is damaged: it is not UTF-8", name)
	}
	count := strings.Count(content, "\n")
	if count > subword.MaxID {
		return fmt.Errorf("%s has more than %d lines", name, subword.MaxID)
	}
	pieces := make([]subword.Piece, 0, count+1)
	for line := range strings.Lines(content) {
		pieces = append(pieces, subword.Piece{Text: strings.TrimRightFunc(line, unicode.IsSpace), ID: int32(len(pieces))})
	}
	l.file, l.Model.Type, l.Model.Vocab.pieces = name, wordPiece, pieces
	return nil
}

// readVocabAndMerges reads vocab.json and merges.txt.
func (l *loader) readVocabAndMerges() error {
	name, content, err := require(l.folder, "vocab.json")
	if err != nil {
		return err
	}
	l.Model = modelDesign{Type: bpe, Vocab: pieceList{source: source(content), parseScore: exactScore}}
	if err := parseJSON(name, content, &l.Model.Vocab); err != nil {
		return err
	}
	if name, content, err = require(l.folder, "merges.txt"); err != nil {
		return err
	}
	number := 0
	for line := range strings.Lines(content) {
		if number++; l.Model.Merges.addLine(strings.TrimRight(line, "\r\n")) != nil {
			return fmt.Errorf("%s is damaged: line %d is not two tokens with a space between", name, number)
		}
	}
	l.file = mergesFiles
	return nil
}

// readSentencePiece reads a SentencePiece model, under its class's name for it or any other usual one.
func (l *loader) readSentencePiece(usual string) error {
	others := []string{"tokenizer.model", "sentencepiece.bpe.model", "spm.model", "spiece.model"}
	others = slices.DeleteFunc(others, func(name string) bool { return name == usual })
	name, content, err := require(l.folder, append([]string{usual}, others...)...)
	if err != nil {
		return err
	}
	s, err := parseSentencePiece(content)
	if err != nil {
		return damaged(name, err)
	}
	l.file, l.sentencePiece = name, s
	l.Model.Type, l.Model.Vocab.pieces = s.model, s.pieces
	if len(s.charMap) > 0 {
		l.Normalizer = prepare.Step{Type: "Precompiled", CharMap: s.charMap}
	}
	return nil
}
