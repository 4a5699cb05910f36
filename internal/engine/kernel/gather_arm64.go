package kernel

//go:noescape
func gatherSum(dst, src []Lanes, starts, index []uint32, scale []Lanes)
