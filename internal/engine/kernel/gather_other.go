//go:build !amd64 && !arm64

package kernel

func gatherSum(dst, src []Lanes, starts, index []uint32, scale []Lanes) {
	gatherSumPortable(dst, src, starts, index, scale)
}
