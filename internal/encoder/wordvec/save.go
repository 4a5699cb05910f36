package wordvec

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/tameez/tameez/internal/encoder/wordvec/vecfile"
	"github.com/tameez/tameez/internal/hub/safetensors"
)

const (
	// sizesTensor holds the number of words, the width, the shortest and longest subword, and the number of buckets.
	sizesTensor = "vectors.sizes"
	// wordsTensor holds bytes, eight to an element: each word after its length as a varint, and then zeros.
	wordsTensor = "vectors.words"
	// metTensor lists the buckets that have a row, and is empty if all do.
	metTensor   = "vectors.met"
	tableTensor = "vectors.table"
)

// Save adds the vectors' tensors to a file.
func (v *Vectors) Save(f *safetensors.File) {
	s := &v.subwords
	sizes := []uint64{uint64(len(v.Words)), uint64(v.Width), uint64(s.shortest), uint64(s.longest), uint64(s.buckets)}
	words := packWords(v.Words)
	safetensors.Put(f, sizesTensor, sizes, len(sizes))
	safetensors.Put(f, wordsTensor, words, len(words))
	safetensors.Put(f, metTensor, s.met, len(s.met))
	safetensors.Put(f, tableTensor, v.Table, len(v.Words)+s.rows(), v.Width)
}

// Load takes the tensors that Save added. The table may share the file's memory.
func Load(f *safetensors.File) (*Vectors, error) {
	sizes, err := safetensors.Take[uint64](f, sizesTensor, 5)
	if err != nil {
		return nil, err
	}
	count, width, shortest, longest, buckets := sizes[0], sizes[1], sizes[2], sizes[3], sizes[4]
	if count > math.MaxInt32 || width == 0 || width > vecfile.MaxWidth || shortest > longest || longest > vecfile.MaxSubword || buckets > math.MaxInt32 {
		return nil, fmt.Errorf("tensor %q holds impossible sizes, %v", sizesTensor, sizes)
	}
	s := subwords{shortest: int(shortest), longest: int(longest), buckets: uint32(buckets), first: int32(count)}
	met, err := safetensors.Take[uint64](f, metTensor, safetensors.AnySize)
	if err != nil {
		return nil, err
	}
	s.keepOnly(met)
	table, err := safetensors.Take[float32](f, tableTensor, int(count)+s.rows(), int(width))
	if err != nil {
		return nil, err
	}
	packed, err := safetensors.Take[uint64](f, wordsTensor, safetensors.AnySize)
	if err != nil {
		return nil, err
	}
	words, whole := unpackWords(packed, int(count))
	v := New(words, int(width), table)
	if v.subwords = s; !whole || len(v.index) != int(count) {
		return nil, fmt.Errorf("tensor %q does not hold %d distinct words", wordsTensor, count)
	}
	return v, nil
}

func packWords(words []string) []uint64 {
	var data []byte
	for _, word := range words {
		data = append(binary.AppendUvarint(data, uint64(len(word))), word...)
	}
	data = append(data, make([]byte, 7)...)
	packed := make([]uint64, len(data)/8)
	for i := range packed {
		packed[i] = binary.LittleEndian.Uint64(data[8*i:])
	}
	return packed
}

func unpackWords(packed []uint64, count int) (words []string, whole bool) {
	data, _ := binary.Append(nil, binary.LittleEndian, packed) // fails only for types of no fixed size
	text, at := string(data), 0
	words = make([]string, 0, min(count, len(data)))
	for range count {
		length, size := binary.Uvarint(data[at:])
		if at += size; size <= 0 || length > uint64(len(data)-at) {
			return nil, false
		}
		words, at = append(words, text[at:at+int(length)]), at+int(length)
	}
	return words, len(text)-at < 8 && strings.Trim(text[at:], "\x00") == ""
}

// WriteText writes the words' vectors in word2vec's text format, with the digits to read them back exactly.
func (v *Vectors) WriteText(w io.Writer) error {
	out := bufio.NewWriterSize(w, 1<<16)
	line := fmt.Appendf(nil, "%d %d\n", len(v.Words), v.Width)
	_, err := out.Write(line)
	for i := 0; i < len(v.Words) && err == nil; i++ {
		if strings.ContainsAny(v.Words[i], "\r\n") {
			return fmt.Errorf("word %d holds a line break, which word2vec's text format cannot", i+1)
		}
		line = append(line[:0], v.Words[i]...)
		for _, value := range v.row(i) {
			line = strconv.AppendFloat(append(line, ' '), float64(value), 'g', -1, 32)
		}
		_, err = out.Write(append(line, '\n'))
	}
	return cmp.Or(err, out.Flush())
}
