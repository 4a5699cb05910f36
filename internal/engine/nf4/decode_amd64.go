package nf4

import "golang.org/x/sys/cpu"

//go:noescape
func decodeAVX2(dst []float32, blocks []block, scales []uint8, scaleLevels *[256]float32, peak, mean float32)

func decode(dst []float32, blocks []block, scales []uint8, scaleLevels *[256]float32, peak, mean float32) {
	if cpu.X86.HasAVX2 {
		decodeAVX2(dst, blocks, scales, scaleLevels, peak, mean)
	} else {
		decodePortable(dst, blocks, scales, scaleLevels, peak, mean)
	}
}
