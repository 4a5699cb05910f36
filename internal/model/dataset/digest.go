package dataset

import (
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/tameez/tameez/internal/model"
)

// Digest names some sets of examples by all that they hold, in order.
func Digest(sets ...model.Examples) string {
	hash := xxh3.New()
	var line []byte
	field := func(text string) { line = append(binary.AppendUvarint(line, uint64(len(text))), text...) }
	number := func(n float64) { line = binary.LittleEndian.AppendUint64(line, math.Float64bits(n)) }
	for _, set := range sets {
		for row, c := range set.Comments {
			line = binary.AppendUvarint(line[:0], uint64(set.Len()-row))
			field(c.Text)
			field(c.Context)
			field(c.Language)
			for _, name := range slices.Sorted(maps.Keys(c.Meta)) {
				field(name)
				field(c.Meta[name])
			}
			for _, target := range set.Targets.Row(row) {
				number(target)
			}
			number(set.Weight(row))
			_, _ = hash.Write(line) // a hash cannot fail
		}
		_, _ = hash.Write([]byte{0})
	}
	return fmt.Sprintf("%016x", hash.Sum64())
}
