package tokenize

import (
	"errors"
	"fmt"
)

// processor is the post_processor of tokenizer.json.
type processor struct {
	Type       string      `json:"type"`
	Processors []processor `json:"processors"`

	Class          namedID `json:"cls"`
	Separator      namedID `json:"sep"`
	TrimOffsets    bool    `json:"trim_offsets"`
	AddPrefixSpace bool    `json:"add_prefix_space"`

	Single   []templatePart `json:"single"`
	Pair     []templatePart `json:"pair"`
	Specials map[string]struct {
		IDs []uint32 `json:"ids"`
	} `json:"special_tokens"`
}

// namedID is a token's text and id.
type namedID [2]any

func (n namedID) id() (int32, bool) {
	id, ok := n[1].(float64)
	return int32(id), ok && id >= 0 && id == float64(int32(id))
}

type templatePart struct{ Sequence, SpecialToken *templateItem }

type templateItem struct {
	ID     string `json:"id"`
	TypeID uint8  `json:"type_id"`
}

// apply gives t the frame and the trimming that p describes, if any.
func (p processor) apply(t *Tokenizer) (err error) {
	if p.TrimOffsets {
		if t.trim != nil {
			return errors.New("trimming offsets twice is not supported")
		}
		t.trim = &trimmer{prefixSpace: p.AddPrefixSpace}
	}
	switch p.Type {
	case "", "ByteLevel":
		return nil
	case "Sequence":
		for _, inner := range p.Processors {
			if err := inner.apply(t); err != nil {
				return err
			}
		}
		return nil
	}
	if t.frame.single != nil {
		return errors.New("framing a text twice is not supported")
	}
	t.frame, err = p.frame()
	return err
}

func (p processor) frame() (f frame, err error) {
	switch p.Type {
	case "BertProcessing", "RobertaProcessing":
		class, hasClass := p.Class.id()
		separator, hasSeparator := p.Separator.id()
		if !hasClass || !hasSeparator {
			return f, errors.New("cls and sep must each be a token and its id")
		}
		if p.Type == "BertProcessing" {
			return bertFrame(class, separator), nil
		}
		return robertaFrame(class, separator), nil
	case "TemplateProcessing":
		if f.single, err = p.slots(p.Single); err == nil {
			f.pair, err = p.slots(p.Pair)
		}
		return f, err
	}
	return f, fmt.Errorf("type %.40q is not supported", p.Type)
}

func (p processor) slots(template []templatePart) ([]slot, error) {
	slots := []slot{}
	for _, part := range template {
		switch text, special := part.Sequence, part.SpecialToken; {
		case text != nil && text.ID == "A":
			slots = append(slots, slot{firstText, int32(text.TypeID)})
		case text != nil && text.ID == "B":
			slots = append(slots, slot{secondText, int32(text.TypeID)})
		case special != nil && p.Specials[special.ID].IDs != nil:
			for _, id := range p.Specials[special.ID].IDs {
				slots = append(slots, slot{int32(min(id, 1<<31-1)), int32(special.TypeID)})
			}
		default:
			return nil, errors.New("a template names a token that special_tokens lacks")
		}
		if len(slots) > maxSlots {
			return nil, fmt.Errorf("a template of more than %d tokens is not supported", maxSlots)
		}
	}
	return slots, nil
}
