// Package nf4 keeps weights in QLoRA's 4-bit NormalFloat with double quantisation, as bitsandbytes
// defines it. Every machine gives the same bits, so a base can be quantised afresh at each load.
package nf4

import (
	"math"
	"slices"

	"github.com/tameez/tameez/internal/engine/tensor"
)

const (
	// blockSize values share a scale, which is the largest of their magnitudes.
	blockSize = 64
	// groupSize scales, less the mean of all, are in turn bytes that share a peak.
	groupSize = 256
)

// block holds 64 codes. That of value i is nibble i/8 of word i%8, so that one shift of all the
// words brings eight neighbours into place.
type block [8]uint32

// Weights is tensor.Compact values of a little over four bits each.
type Weights struct {
	size   int
	blocks []block
	// A block's scale is its entry of scaleLevels, times its group's peak, plus mean.
	scales []uint8
	peaks  []float32
	mean   float32
}

// Quantise reads the first size values once, a few at a time. If one is not finite, none of the result is.
func Quantise(values tensor.Values, size int) *Weights {
	w := &Weights{size: size, blocks: make([]block, (size+blockSize-1)/blockSize)}
	scales, buffer, finder := make([]float32, len(w.blocks)), make([]float32, groupSize*blockSize), levelFinder()
	for from := 0; from < size; from += len(buffer) {
		read := buffer[:min(len(buffer), size-from)]
		values.Read(read, from)
		clear(buffer[len(read):])
		for at := 0; at < len(read); at += blockSize {
			i := (from + at) / blockSize
			scales[i] = w.blocks[i].encode((*[blockSize]float32)(buffer[at:]), finder)
		}
	}
	w.quantiseScales(scales)
	return w
}

func (b *block) encode(values *[blockSize]float32, f *finder) (scale float32) {
	scale, inverse := peak(values[:])
	for word := range b {
		var codes uint32
		for i := blockSize - len(b) + word; i >= 0; i -= len(b) {
			codes = codes<<4 | f.nearest(values[i]*inverse)
		}
		b[word] = codes
	}
	return scale
}

func (w *Weights) quantiseScales(scales []float32) {
	var sum float64
	for _, scale := range scales {
		sum += float64(scale)
	}
	w.mean, w.scales = float32(sum/float64(len(scales))), make([]uint8, 0, len(scales))
	bounds := midpoints(scaleLevels()[:])
	for group := range slices.Chunk(scales, groupSize) {
		for i := range group {
			group[i] -= w.mean
		}
		largest, inverse := peak(group)
		w.peaks = append(w.peaks, largest)
		for _, scale := range group {
			code, _ := slices.BinarySearch(bounds, scale*inverse)
			w.scales = append(w.scales, uint8(code))
		}
	}
}

// peak gives the largest magnitude, and what brings it to one.
func peak(values []float32) (largest, inverse float32) {
	var bits uint32 // which are in the order of magnitudes, and quicker to compare
	for _, value := range values {
		bits = max(bits, math.Float32bits(value)<<1)
	}
	largest = math.Float32frombits(bits >> 1)
	return largest, 1 / max(largest, 1e-38)
}

// Read implements tensor.Values. It is fastest on whole blocks.
func (w *Weights) Read(dst []float32, from int) {
	if from < 0 || len(dst) > w.size-from {
		panic("nf4: reading outside the weights")
	}
	for len(dst) > 0 {
		first, skip := from/blockSize, from%blockSize
		n := min(len(dst)/blockSize, groupSize-first%groupSize) * blockSize
		if skip == 0 && n > 0 {
			w.readBlocks(dst[:n], first)
		} else {
			var whole [blockSize]float32
			w.readBlocks(whole[:], first)
			n = copy(dst, whole[skip:])
		}
		dst, from = dst[n:], from+n
	}
}

// readBlocks reads whole blocks of one group.
func (w *Weights) readBlocks(dst []float32, first int) {
	end := first + len(dst)/blockSize
	decode(dst, w.blocks[first:end], w.scales[first:end], scaleLevels(), w.peaks[first/groupSize], w.mean)
}

func decodePortable(dst []float32, blocks []block, scales []uint8, scaleLevels *[256]float32, peak, mean float32) {
	for i := range blocks {
		scale := float32(scaleLevels[scales[i]]*peak) + mean // the conversion forbids a fused multiply-add
		var scaled [len(levels)]float32
		for code, level := range &levels {
			scaled[code] = level * scale
		}
		out := (*[blockSize]float32)(dst[i*blockSize:])
		for j, codes := range &blocks[i] {
			out[j], out[j+8], out[j+16], out[j+24] = scaled[codes&15], scaled[codes>>4&15], scaled[codes>>8&15], scaled[codes>>12&15]
			out[j+32], out[j+40], out[j+48], out[j+56] = scaled[codes>>16&15], scaled[codes>>20&15], scaled[codes>>24&15], scaled[codes>>28]
		}
	}
}

// Evict implements tensor.Values. It does nothing, as there is no other copy.
func (*Weights) Evict() {}

// Bytes implements tensor.Compact.
func (w *Weights) Bytes() int { return Bytes(w.size) }

// Bytes is the memory that so many values take once quantised.
func Bytes(size int) int {
	blocks := (size + blockSize - 1) / blockSize
	return blocks*(blockSize/2+1) + 4*((blocks+groupSize-1)/groupSize)
}
