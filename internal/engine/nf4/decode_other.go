//go:build !amd64

package nf4

func decode(dst []float32, blocks []block, scales []uint8, scaleLevels *[256]float32, peak, mean float32) {
	decodePortable(dst, blocks, scales, scaleLevels, peak, mean)
}
