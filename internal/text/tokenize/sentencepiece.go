package tokenize

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tameez/tameez/internal/text/tokenize/subword"
)

// sentencePiece is what transformers takes from a SentencePiece model file.
type sentencePiece struct {
	model     string
	pieces    []subword.Piece
	whole     []special // the pieces that become added tokens
	charMap   []byte
	unknownID int
}

// Numbers from sentencepiece_model.proto.
const (
	fieldPiece, fieldTrainer, fieldNormalizer = 1, 2, 3 // of ModelProto
	fieldText, fieldScore, fieldKind          = 1, 2, 3 // of SentencePiece
	fieldModel, fieldUnknownID                = 3, 40   // of TrainerSpec
	fieldCharMap                              = 2       // of NormalizerSpec

	kindControl, kindUserDefined = 3, 4
)

// maxMergedPiece bounds the search for merges, which takes the square of a piece's length.
const maxMergedPiece = 256

var errNotSentencePiece = errors.New("it is not a whole SentencePiece model")

// field is a field of a protobuf message: a number, or bytes.
type field struct {
	number protowire.Number
	value  uint64
	bytes  []byte
}

func eachField(message []byte, visit func(field) error) error {
	for len(message) > 0 {
		number, kind, size := protowire.ConsumeTag(message)
		if size < 0 {
			return errNotSentencePiece
		}
		message = message[size:]
		f := field{number: number}
		switch kind {
		case protowire.VarintType:
			f.value, size = protowire.ConsumeVarint(message)
		case protowire.Fixed32Type:
			var bits uint32
			bits, size = protowire.ConsumeFixed32(message)
			f.value = uint64(bits)
		case protowire.BytesType:
			f.bytes, size = protowire.ConsumeBytes(message)
		default:
			size = protowire.ConsumeFieldValue(number, kind, message)
		}
		if size < 0 {
			return errNotSentencePiece
		}
		if err := visit(f); err != nil {
			return err
		}
		message = message[size:]
	}
	return nil
}

func parseSentencePiece(content string) (*sentencePiece, error) {
	s := &sentencePiece{model: unigram}
	complete := false
	err := eachField([]byte(content), func(f field) error {
		switch f.number {
		case fieldPiece:
			return s.addPiece(f.bytes)
		case fieldTrainer:
			return eachField(f.bytes, s.setFromTrainer)
		case fieldNormalizer:
			complete = true // it comes last, so a file that was cut short lacks it
			return eachField(f.bytes, func(f field) error {
				if f.number == fieldCharMap {
					s.charMap = f.bytes
				}
				return nil
			})
		}
		return nil
	})
	if err != nil || !complete || len(s.pieces) < fairseqDropped {
		return nil, errNotSentencePiece
	}
	if s.model == bpe && slices.ContainsFunc(s.pieces, func(p subword.Piece) bool { return len(p.Text) > maxMergedPiece }) {
		return nil, fmt.Errorf("a piece is longer than %d bytes", maxMergedPiece)
	}
	if s.model == unigram {
		s.whole = slices.DeleteFunc(s.whole, func(token special) bool { return !token.Special })
	}
	return s, nil
}

func (s *sentencePiece) setFromTrainer(f field) error {
	switch f.number {
	case fieldModel:
		s.model = [...]string{"", unigram, bpe, "word", "character", ""}[min(f.value, 5)]
	case fieldUnknownID:
		s.unknownID = int(int32(f.value))
	}
	return nil
}

func (s *sentencePiece) addPiece(message []byte) error {
	piece, kind := subword.Piece{ID: int32(len(s.pieces))}, uint64(0)
	err := eachField(message, func(f field) error {
		switch f.number {
		case fieldText:
			piece.Text = string(f.bytes)
		case fieldScore:
			piece.Score = float64(math.Float32frombits(uint32(f.value)))
		case fieldKind:
			kind = f.value
		}
		return nil
	})
	if err != nil || piece.Text == "" || !utf8.ValidString(piece.Text) || math.IsNaN(piece.Score) {
		return errNotSentencePiece
	}
	s.pieces = appendDoubling(s.pieces, piece)
	if kind == kindControl || kind == kindUserDefined {
		token := addedToken{Content: piece.Text, Special: kind == kindControl, Normalized: new(false)}
		s.whole = append(s.whole, special{addedToken: token})
	}
	return nil
}
