package kernel

import "golang.org/x/sys/cpu"

func assemblySets() []*Set {
	return []*Set{{Name: "neon", loops: neonLoops, panel: 16, runs: func() bool { return cpu.ARM64.HasASIMDDP },
		tiles: [formats]tileKernel{{run: neonFloats, rows: 6}, {run: neonWidening, rows: 6}, {run: neonInt8, rows: 6}}}}
}
