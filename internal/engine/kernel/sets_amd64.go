package kernel

import "golang.org/x/sys/cpu"

func assemblySets() []*Set {
	x := &cpu.X86
	hasAVX2 := x.HasAVX2 && x.HasFMA
	hasVNNI := x.HasAVX512F && x.HasAVX512VNNI
	wide := func(name string, bfloat16, int8s tileKernel, runs func() bool) *Set {
		return &Set{Name: name, loops: avx512Loops, panel: 64, runs: runs, tiles: [formats]tileKernel{{run: avx512Floats, rows: 6}, bfloat16, int8s}}
	}
	narrow := func(name string, int8s tileKernel, runs bool) *Set {
		return &Set{Name: name, loops: avx2Loops, panel: 16, runs: func() bool { return runs },
			tiles: [formats]tileKernel{{run: avx2Floats, rows: 6}, {run: avx2Widening, rows: 6}, int8s}}
	}
	vnni := tileKernel{run: avx512Vnni, rows: 6, unsigned: true}
	amx := wide("amx", tileKernel{run: avx512AmxBFloat16, rows: 32}, tileKernel{run: avx512AmxInt8, rows: 32},
		func() bool { return hasVNNI && x.HasAMXInt8 && x.HasAMXBF16 && permitAMX() })
	avx512 := wide("avx512", tileKernel{run: avx512Bfloat16, rows: 6}, vnni, func() bool { return hasVNNI && x.HasAVX512BF16 })
	amx.unproven, amx.HasBFloat16, avx512.HasBFloat16 = true, true, true
	return []*Set{
		amx,
		avx512,
		wide("avx512-vnni", tileKernel{run: avx512Widening, rows: 6}, vnni, func() bool { return hasVNNI }),
		narrow("avx2-vnni", tileKernel{run: avx2Vnni, rows: 6, unsigned: true}, hasAVX2 && x.HasAVXVNNI),
		narrow("avx2", tileKernel{run: avx2Int8, rows: 5}, hasAVX2),
	}
}
