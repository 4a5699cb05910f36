package checkpoint

import (
	"encoding/binary"
	"math"
	"sync"
	"unsafe"

	"github.com/x448/float16"
	"golang.org/x/sys/cpu"
)

var le = binary.LittleEndian

// halves holds the value of every float16, as a look-up is several times quicker than converting.
var halves = sync.OnceValue(func() *[1 << 16]float32 {
	var table [1 << 16]float32
	for bits := range table {
		table[bits] = float16.Frombits(uint16(bits)).Float32()
	}
	return &table
})

// convert fills dst with little-endian values that lie step bytes apart in src, which may be the end of dst.
func convert(dst []float32, src []byte, kind string, step int) {
	switch kind {
	case "F32":
		convertF32(dst, src, step)
	case "BF16":
		convertBF16(dst, src, step)
	case "F16":
		convertF16(dst, src, step)
	case "F64":
		for i := range dst {
			dst[i] = float32(math.Float64frombits(le.Uint64(src[i*step:])))
		}
	}
}

func bytesOf(values []float32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), 4*len(values))
}

func convertF32(dst []float32, src []byte, step int) {
	if step == 4 && !cpu.IsBigEndian {
		copy(bytesOf(dst), src)
		return
	}
	for i := range dst {
		dst[i] = math.Float32frombits(le.Uint32(src[i*step:]))
	}
}

func convertBF16(dst []float32, src []byte, step int) {
	for ; step == 2 && len(dst) > 8 && len(src) > 16; dst, src = dst[8:], src[16:] {
		widenPair(dst[0:2], src[0:4])
		widenPair(dst[2:4], src[4:8])
		widenPair(dst[4:6], src[8:12])
		widenPair(dst[6:8], src[12:16])
	}
	for i := range dst {
		dst[i] = math.Float32frombits(uint32(le.Uint16(src[i*step:])) << 16)
	}
}

func widenPair(dst []float32, src []byte) {
	pair := le.Uint32(src)
	dst[0], dst[1] = math.Float32frombits(pair<<16), math.Float32frombits(pair&0xffff0000)
}

func convertF16(dst []float32, src []byte, step int) {
	value := halves()
	for ; step == 2 && len(dst) > 4 && len(src) > 8; dst, src = dst[4:], src[8:] {
		four := le.Uint64(src)
		dst[0], dst[1], dst[2], dst[3] = value[uint16(four)], value[uint16(four>>16)], value[uint16(four>>32)], value[four>>48]
	}
	for i := range dst {
		dst[i] = value[le.Uint16(src[i*step:])]
	}
}
