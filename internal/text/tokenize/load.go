package tokenize

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/tameez/tameez/internal/text/tokenize/prepare"
	"github.com/tameez/tameez/internal/text/tokenize/subword"
)

// loader gathers a checkpoint's files into a design, and builds the tokenizer.
type loader struct {
	design
	folder        fs.FS
	config        *config
	class         class
	named         [roles]special
	file          string         // where the vocabulary came from
	sentencePiece *sentencePiece // if that was its source
}

// Load reads the tokenizer of a checkpoint. It opens files by name and never lists the folder.
// If there is no vocabulary, the error is fs.ErrNotExist.
func Load(folder fs.FS) (*Tokenizer, error) {
	l := &loader{folder: folder}
	if err := l.read(); err != nil {
		return nil, err
	}
	t, err := l.build()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", l.file, err)
	}
	return t, nil
}

func (l *loader) read() (err error) {
	if l.config, err = readConfig(l.folder); err != nil {
		return err
	}
	className, err := chooseClass(l.folder, l.config.Class)
	if err != nil {
		return err
	}
	content, found, err := read(l.folder, tokenizerFile)
	if err != nil {
		return err
	}
	if className == llamaClass && strings.Contains(content, `"ByteLevel"`) {
		className = savedClass
	}
	if l.class, err = classNamed(className); err != nil {
		return err
	}
	if found {
		err = l.readTokenizerFile(content)
	} else {
		err = l.class.readOlder(l)
	}
	if err != nil {
		return err
	}
	if want := l.class.model; want != "" && l.Model.Type != want {
		remedy := ""
		if found {
			remedy = ": to run it as saved, set tokenizer_class to PreTrainedTokenizerFast in tokenizer_config.json"
		}
		return fmt.Errorf("%s holds a %.20q model, but %s needs %s%s", l.file, l.Model.Type, className, want, remedy)
	}
	if err := l.config.readOlderFiles(l.folder, l.Added); err != nil {
		return err
	}
	if s := l.sentencePiece; s != nil {
		l.config.UnknownID, l.config.Additional.list = &s.unknownID, s.whole
	}
	return nil
}

func (l *loader) readTokenizerFile(content string) (err error) {
	parseScore := exactScore
	if l.class.model == "" {
		parseScore = serdeScore
	}
	l.file = tokenizerFile
	l.config.AddBegin, l.config.AddEnd = false, false // the file's post_processor decides
	l.design, err = parseDesign(content, parseScore)
	return err
}

func (l *loader) nameRoles() {
	defaults := l.class.names
	defaults[Pad] = cmp.Or(defaults[Pad], l.Padding.Token)
	for role, name := range defaults {
		l.named[role] = valueOr(l.config.named[role], bareSpecial(name))
	}
	if mask := &l.named[Mask]; mask.bare && l.class.maskTakesSpace {
		mask.StripLeft = true
	}
}

func (l *loader) build() (t *Tokenizer, err error) {
	l.nameRoles()
	l.class.redesign(l)
	t = &Tokenizer{maxLength: l.config.maxLength(), scratches: newScratches()}
	if t.pipeline, err = prepare.New(l.Normalizer, l.PreTokenizer); err != nil {
		return nil, err
	}
	if err := l.buildModel(t); err != nil {
		return nil, err
	}
	if err := l.addTokens(t); err != nil {
		return nil, err
	}
	if err := l.buildFrame(t); err != nil {
		return nil, fmt.Errorf("post_processor: %w", err)
	}
	if t.trim != nil {
		t.trim.measure(l.Model.Vocab.pieces, t.size)
	}
	t.source = l.describe(t)
	return t, nil
}

func (l *loader) buildModel(t *Tokenizer) (err error) {
	m, pieces := &l.Model, l.Model.Vocab.pieces
	if len(pieces) == 0 {
		return errors.New("the vocabulary is empty")
	}
	if t.vocab, err = subword.NewVocab(pieces); err != nil {
		return err
	}
	for _, piece := range pieces {
		t.size = max(t.size, int(piece.ID)+1)
	}
	t.added.next = int32(t.vocab.Len())
	switch {
	case m.Type == wordPiece:
		t.model, err = subword.NewWordPiece(t.vocab, m.Unknown, m.InnerPrefix, m.MaxChars)
	case m.Type == unigram && (m.UnknownID == nil || m.ByteFallback):
		err = errors.New("a Unigram model with byte_fallback or without unk_id is not supported")
	case m.Type == unigram && (m.Vocab.scored || l.sentencePiece != nil):
		t.added.next = int32(len(pieces))
		t.model, err = subword.NewUnigram(t.vocab, pieces, *m.UnknownID)
	case m.Type == bpe:
		t.model, err = l.buildBPE(t)
	default:
		err = fmt.Errorf("a %.20q model with this vocabulary is not supported", m.Type)
	}
	return err
}

// maxWithoutMerges is more than a BPE vocabulary of bytes and special tokens alone.
const maxWithoutMerges = 1024

func (l *loader) buildBPE(t *Tokenizer) (subword.Model, error) {
	m := &l.Model
	merges := m.Merges.merges
	switch {
	case m.Dropout != 0 || m.InnerPrefix != "" || m.EndSuffix != "":
		return nil, errors.New("a BPE model with dropout, continuing_subword_prefix or end_of_word_suffix is not supported")
	case l.sentencePiece != nil:
		merges = subword.ImpliedMerges(t.vocab, m.Vocab.pieces)
	case len(merges) == 0 && t.vocab.Len() > maxWithoutMerges:
		return nil, errors.New("the merges are missing")
	}
	options := subword.BPEOptions{ByteFallback: m.ByteFallback, Unknown: m.Unknown, FuseUnknown: m.FuseUnknown, WholeWords: m.IgnoreMerges}
	if options.KeepsWordsApart(t.vocab, merges, spaceMark) {
		t.pipeline.CutBefore(spaceMark)
	}
	return subword.NewBPE(t.vocab, merges, options)
}

func (l *loader) addTokens(t *Tokenizer) error {
	tokens := l.config.addedTokens(l.Added, l.named)
	for role, token := range l.named {
		t.names[role] = token.Content
	}
	t.added.byText, t.added.splitSpecial = map[string]addedToken{}, l.config.SplitSpecial
	var written, sought subword.Limit
	for _, token := range tokens {
		if err := written.Check(token.Content); err != nil {
			return err
		}
		if err := sought.Check(t.sought(token)); err != nil {
			return err
		}
	}
	t.add(tokens)
	return nil
}

func (l *loader) buildFrame(t *Tokenizer) error {
	if err := l.Processor.apply(t); err != nil {
		return err
	}
	if l.class.needsLanguages && t.vocab.ID(defaultLanguage) == subword.None {
		return errors.New("the vocabulary lacks the language codes")
	}
	if t.frame.single == nil {
		var missing error
		t.frame = l.class.frame(l, func(token string) int32 {
			id, ok := t.ID(token)
			if !ok || token == "" {
				missing = fmt.Errorf("the special token %.40q is not in the vocabulary", token)
			}
			return id
		})
		if missing != nil {
			return missing
		}
	}
	return t.frame.check(t.Size())
}
