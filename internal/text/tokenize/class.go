package tokenize

import (
	"cmp"
	"fmt"
	"io/fs"
	"strings"
)

// class is a tokenizer class of transformers 5. All but one take only the vocabulary, merges and character map
// from tokenizer.json, and set up the other steps themselves from the config.
type class struct {
	model          string // empty if tokenizer.json is run as saved
	names          [roles]string
	maskTakesSpace bool
	needsLanguages bool
	readOlder      func(*loader) error // for when there is no tokenizer.json
	redesign       func(*loader)
	frame          func(l *loader, id func(token string) int32) frame // unless the design has one
}

const (
	savedClass = "TokenizersBackend"
	llamaClass = "LlamaTokenizer"
)

// chooseClass follows AutoTokenizer: the class that either config declares, or else the model type's.
func chooseClass(folder fs.FS, declared string) (string, error) {
	var model struct {
		Type  string `json:"model_type"`
		Class string `json:"tokenizer_class"`
	}
	if err := readJSON(folder, "config.json", &model); err != nil {
		return "", err
	}
	usual, ok := map[string]string{
		"bert": "BertTokenizer", "distilbert": "BertTokenizer", "mpnet": "MPNetTokenizer",
		"roberta": "RobertaTokenizer", "bart": "RobertaTokenizer", "gpt2": "GPT2Tokenizer",
		"xlm-roberta": "XLMRobertaTokenizer", "deberta-v2": "DebertaV2Tokenizer", "mbart": "MBartTokenizer",
		"llama": savedClass, "": savedClass,
	}[model.Type]
	if !ok { // for some other types AutoTokenizer overrules the declared class
		return "", fmt.Errorf("config.json: the tokenizer of model_type %.40q is not supported", model.Type)
	}
	return strings.TrimSuffix(cmp.Or(declared, model.Class, usual), "Fast"), nil
}

func classNamed(name string) (class, error) {
	bertNames := [roles]string{"", "", "[UNK]", "[SEP]", "[PAD]", "[CLS]", "[MASK]"}
	fairseqNames := [roles]string{"<s>", "</s>", "<unk>", "</s>", "<pad>", "<s>", "<mask>"}
	fairseqFile := sentencePieceIn("sentencepiece.bpe.model")
	switch name {
	case savedClass, "PreTrainedTokenizer":
		return class{readOlder: needTokenizerFile, redesign: func(*loader) {}, frame: plainFrame}, nil
	case "BertTokenizer", "DistilBertTokenizer":
		return class{
			model: wordPiece, names: bertNames,
			readOlder: (*loader).readVocabText, redesign: bertDesign, frame: framedBy(bertFrame, Class, Separator),
		}, nil
	case "MPNetTokenizer":
		fairseqNames[Unknown] = "[UNK]"
		return class{
			model: wordPiece, names: fairseqNames, maskTakesSpace: true,
			readOlder: (*loader).readVocabText, redesign: mpnetDesign, frame: framedBy(robertaFrame, Class, Separator),
		}, nil
	case "RobertaTokenizer", "BartTokenizer":
		return class{
			model: bpe, names: fairseqNames,
			readOlder: (*loader).readVocabAndMerges, redesign: robertaDesign, frame: framedBy(robertaFrame, Class, Separator),
		}, nil
	case "GPT2Tokenizer":
		const end = "<|endoftext|>"
		return class{
			model: bpe, names: [roles]string{end, end, end},
			readOlder: (*loader).readVocabAndMerges, redesign: gpt2Design, frame: plainFrame,
		}, nil
	case llamaClass:
		return class{
			model: bpe, names: [roles]string{"<s>", "</s>", "<unk>"},
			readOlder: sentencePieceIn("tokenizer.model"), redesign: llamaDesign, frame: plainFrame,
		}, nil
	case "XLMRobertaTokenizer":
		return class{
			model: unigram, names: fairseqNames,
			readOlder: fairseqFile, redesign: xlmrDesign, frame: framedBy(robertaFrame, Begin, End),
		}, nil
	case "MBartTokenizer":
		return class{
			model: unigram, names: fairseqNames, maskTakesSpace: true,
			readOlder: fairseqFile, redesign: mbartDesign, frame: mbartFrame,
		}, nil
	case "MBart50Tokenizer":
		fairseqNames[Begin] = ""
		return class{
			model: unigram, names: fairseqNames, maskTakesSpace: true, needsLanguages: true,
			readOlder: fairseqFile, redesign: mbart50Design, frame: mbart50Frame,
		}, nil
	case "DebertaV2Tokenizer":
		bertNames[Begin], bertNames[End] = "[CLS]", "[SEP]"
		return class{
			model: unigram, names: bertNames,
			readOlder: sentencePieceIn("spm.model"), redesign: debertaDesign, frame: framedBy(bertFrame, Class, Separator),
		}, nil
	}
	return class{}, fmt.Errorf("tokenizer_class %.40q is not supported", name)
}

func needTokenizerFile(*loader) error {
	return fmt.Errorf("the checkpoint needs %s, or a tokenizer_class in tokenizer_config.json: %w", tokenizerFile, fs.ErrNotExist)
}

func sentencePieceIn(name string) func(*loader) error {
	return func(l *loader) error { return l.readSentencePiece(name) }
}

func framedBy(layout func(opening, closing int32) frame, opening, closing Role) func(*loader, func(string) int32) frame {
	return func(l *loader, id func(string) int32) frame {
		return layout(id(l.named[opening].Content), id(l.named[closing].Content))
	}
}

func plainFrame(l *loader, id func(string) int32) frame {
	optional := func(wanted bool, role Role) []int32 {
		if name := l.named[role].Content; wanted && name != "" {
			return []int32{id(name)}
		}
		return nil
	}
	return eachFramed(optional(l.config.AddBegin, Begin), optional(l.config.AddEnd, End))
}

const defaultLanguage = "en_XX"

func mbartFrame(l *loader, id func(string) int32) frame {
	return bothFramed(nil, []int32{id(l.named[End].Content), id(cmp.Or(l.config.Language, defaultLanguage))})
}

func mbart50Frame(l *loader, id func(string) int32) frame {
	return bothFramed([]int32{id(cmp.Or(l.config.Language, defaultLanguage))}, []int32{id(l.named[End].Content)})
}
