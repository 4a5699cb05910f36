package tokenize

import (
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/text/tokenize/prepare"
	"github.com/tameez/tameez/internal/text/tokenize/subword"
)

type steps = []prepare.Step

// replace keeps the vocabulary, the merges and the post_processor of a design, and replaces the rest.
func (d *design) replace(model modelDesign, normalizers, preTokenizers steps) {
	model.Type, model.Vocab, model.Merges = d.Model.Type, d.Model.Vocab, d.Model.Merges
	d.Model, d.Added = model, nil
	d.Normalizer = prepare.Step{Type: "Sequence", Normalizers: normalizers}
	d.PreTokenizer = prepare.Step{Type: "Sequence", PreTokenizers: preTokenizers}
}

func bertDesign(l *loader) {
	c := l.config
	normalizer := prepare.Step{
		Type: "BertNormalizer", CleanText: true,
		SpaceHan: valueOr(c.SpaceHan, true), StripAccents: c.StripAccents, Lowercase: valueOr(c.Lowercase, true),
	}
	model := modelDesign{Unknown: l.named[Unknown].Content, InnerPrefix: "##", MaxChars: 100}
	l.replace(model, steps{normalizer}, steps{{Type: "BertPreTokenizer"}})
	l.Processor = processor{}
}

func mpnetDesign(l *loader) {
	bertDesign(l)
	l.Processor.TrimOffsets = true
}

func gpt2Design(l *loader) {
	l.replace(modelDesign{}, nil, steps{{Type: "ByteLevel", AddPrefixSpace: new(valueOr(l.config.AddPrefixSpace, false))}})
}

func robertaDesign(l *loader) {
	l.Processor = processor{TrimOffsets: valueOr(l.config.TrimOffsets, true), AddPrefixSpace: valueOr(l.config.AddPrefixSpace, false)}
	gpt2Design(l)
}

const spaceMark = '▁'

// metaspace puts a space before each stretch of text, or else follows another scheme.
func metaspace(always bool, otherwise string) prepare.Step {
	if always {
		otherwise = "always"
	}
	return prepare.Step{Type: "Metaspace", Replacement: string(spaceMark), PrependScheme: otherwise}
}

func llamaDesign(l *loader) {
	mark := metaspace(l.config.Legacy, "first")
	if mark.Split = new(false); !valueOr(l.config.AddPrefixSpace, true) {
		mark.PrependScheme = "never"
	}
	l.replace(modelDesign{ByteFallback: true}, nil, steps{mark})
}

// charMap gives the design's precompiled normalizer, or the step that does nothing.
func (d *design) charMap() prepare.Step {
	for _, step := range append(steps{d.Normalizer}, d.Normalizer.Normalizers...) {
		if step.Type == "Precompiled" {
			return step
		}
	}
	return prepare.Step{}
}

func stripRight() prepare.Step { return prepare.Step{Type: "Strip", StripRight: true} }

func replacing(regex, content string) prepare.Step {
	return prepare.Step{Type: "Replace", Pattern: prepare.Pattern{Regex: regex}, Content: content}
}

func debertaDesign(l *loader) {
	c := l.config
	normalizers := steps{l.charMap(), stripRight(), replacing(prepare.ManySpaces, " ")}
	if normalizers[0].Type == "" {
		normalizers = steps{replacing(prepare.BreaksAndSpace, " "), {Type: "NFC"}, stripRight()}
	}
	if valueOr(c.Lowercase, false) {
		normalizers = slices.Insert(normalizers, 0, prepare.Step{Type: "Lowercase"})
	}
	preTokenizers := steps{{}, metaspace(valueOr(c.AddPrefixSpace, true), "first")}
	if c.SplitByPunct {
		preTokenizers[0].Type = "Punctuation"
	}
	unknown := slices.IndexFunc(l.Model.Vocab.pieces, func(p subword.Piece) bool { return p.Score == 0 && p.Text == l.named[Unknown].Content })
	if unknown < 0 {
		unknown = valueOr(c.UnknownID, 1)
	}
	l.replace(modelDesign{UnknownID: &unknown}, normalizers, preTokenizers)
	l.Processor = processor{}
}

// fairseq puts four special tokens of its own in place of SentencePiece's first three.
const fairseqDropped, fairseqUnknown = 3, 3

// fairseqDesign renumbers a SentencePiece model as fairseq did, with the languages and the mask at the end.
func (l *loader) fairseqDesign(first Role, languages []string, normalizers, preTokenizers steps) {
	if l.sentencePiece != nil {
		pieces := func(texts ...string) (list []subword.Piece) {
			for _, text := range texts {
				list = append(list, subword.Piece{Text: text})
			}
			return list
		}
		head := pieces(l.named[first].Content, l.named[Pad].Content, l.named[End].Content, l.named[Unknown].Content)
		all := slices.Replace(l.Model.Vocab.pieces, 0, fairseqDropped, head...)
		all = append(append(all, pieces(languages...)...), pieces(l.named[Mask].Content)...)
		for i := range all {
			all[i].ID = int32(i)
		}
		l.Model.Vocab.pieces = all
	}
	for _, code := range languages {
		l.config.Additional.list = append(l.config.Additional.list, bareSpecial(code))
	}
	l.replace(modelDesign{UnknownID: new(fairseqUnknown)}, normalizers, preTokenizers)
	l.Processor = processor{}
}

func xlmrDesign(l *loader) {
	mark := metaspace(valueOr(l.config.AddPrefixSpace, true), "never")
	l.fairseqDesign(Begin, nil, steps{l.charMap()}, steps{{Type: "WhitespaceSplit"}, mark})
}

const (
	mbartLanguages = `ar_AR cs_CZ de_DE en_XX es_XX et_EE fi_FI fr_XX gu_IN hi_IN it_IT ja_XX kk_KZ ko_KR lt_LT lv_LV
		my_MM ne_NP nl_XX ro_RO ru_RU si_LK tr_TR vi_VN zh_CN`
	mbart50Languages = mbartLanguages + ` af_ZA az_AZ bn_IN fa_IR he_IL hr_HR id_ID ka_GE km_KH mk_MK ml_IN mn_MN mr_IN
		pl_PL ps_AF pt_XX sv_SE sw_KE ta_IN te_IN th_TH tl_XX uk_UA ur_PK xh_ZA gl_ES sl_SI`
)

func mbartDesign(l *loader) {
	normalizers := steps{l.charMap(), stripRight(), replacing(prepare.ManySpaces, string(spaceMark))}
	l.fairseqDesign(Begin, strings.Fields(mbartLanguages), normalizers, steps{{Type: "WhitespaceSplit"}, metaspace(true, "")})
}

func mbart50Design(l *loader) {
	normalizers := steps{l.charMap(), stripRight(), replacing(prepare.ManySpaces, " ")}
	l.fairseqDesign(Class, strings.Fields(mbart50Languages), normalizers, steps{metaspace(true, "")})
}
