package kernel

// Width is the number of problems that one pass over a sparse matrix serves.
const Width = 8

// Lanes holds one number for each of those problems, in one vector register.
type Lanes [Width]float32

// GatherSum sets dst[r] to scale[r] times the sum of src[i] over every i in
// index[starts[r]:starts[r+1]]. A nil scale stands for ones. The assembly does not
// check index, so the caller vouches that its entries lie within src.
// Every version adds in the same order, so all give the same bits.
func GatherSum(dst, src []Lanes, starts, index []uint32, scale []Lanes) {
	if int(starts[len(dst)]) > len(index) || scale != nil && len(scale) != len(dst) {
		panic("kernel: GatherSum's arguments differ in length")
	}
	gatherSum(dst, src, starts, index, scale)
}

func gatherSumPortable(dst, src []Lanes, starts, index []uint32, scale []Lanes) {
	for r := range dst {
		var s0, s1, s2, s3, s4, s5, s6, s7 float32
		for _, i := range index[starts[r]:starts[r+1]] {
			v := &src[i]
			s0, s1, s2, s3 = s0+v[0], s1+v[1], s2+v[2], s3+v[3]
			s4, s5, s6, s7 = s4+v[4], s5+v[5], s6+v[6], s7+v[7]
		}
		dst[r] = Lanes{s0, s1, s2, s3, s4, s5, s6, s7}
		if scale != nil {
			for lane, by := range &scale[r] {
				dst[r][lane] *= by
			}
		}
	}
}
