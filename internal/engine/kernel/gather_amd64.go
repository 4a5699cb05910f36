package kernel

import "golang.org/x/sys/cpu"

//go:noescape
func gatherSumAVX(dst, src []Lanes, starts, index []uint32, scale []Lanes)

func gatherSum(dst, src []Lanes, starts, index []uint32, scale []Lanes) {
	if cpu.X86.HasAVX {
		gatherSumAVX(dst, src, starts, index, scale)
	} else {
		gatherSumPortable(dst, src, starts, index, scale)
	}
}
