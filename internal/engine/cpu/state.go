package cpu

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/zeebo/xxh3"

	"github.com/tameez/tameez/internal/engine/kernel"
)

// stateHeader begins a saved state. Then come, for each trained weight, a byte for each of its
// pieces that says whether it exists, and the arrays of those that do. A checksum ends it.
type stateHeader struct {
	// Layout is a hash of the trained weights' names and shapes.
	Layout    uint64
	Steps     int64
	Optimiser bool
}

var errState = errors.New("the saved state is damaged, or belongs to another model")

func (t *Trainer) layout() uint64 {
	hash := xxh3.New()
	for _, p := range t.trained {
		_, _ = hash.WriteString(p.name) // a hash takes all that it is given
		_ = binary.Write(hash, binary.NativeEndian, [...]int64{int64(p.rows), int64(p.width), int64(p.pieceRows)})
	}
	return hash.Sum64()
}

func (p *piece) saved(optimiser bool) [][]float32 {
	if optimiser {
		return [][]float32{p.values, p.means, p.squares}
	}
	return [][]float32{p.values}
}

// Save writes the trained weights and, if asked, all else that going on exactly needs.
func (t *Trainer) Save(to io.Writer, optimiser bool) error {
	hash := xxh3.New()
	w := bufio.NewWriterSize(io.MultiWriter(to, hash), 1<<20) // Flush reports any error of its writes
	_ = binary.Write(w, binary.NativeEndian, stateHeader{t.layout(), int64(t.steps), optimiser})
	for _, p := range t.trained {
		exists := make([]bool, len(p.pieces))
		for i, piece := range p.pieces {
			exists[i] = piece != nil
		}
		_ = binary.Write(w, binary.NativeEndian, exists)
		for _, piece := range p.pieces {
			if piece != nil {
				for _, array := range piece.saved(optimiser) {
					_, _ = w.Write(kernel.Bytes(array))
				}
			}
		}
	}
	if err := w.Flush(); err != nil {
		return err
	}
	return binary.Write(to, binary.NativeEndian, hash.Sum64())
}

// Load reads what Save wrote for the same graph, after Start. If it fails, the trainer is of no further use.
func (t *Trainer) Load(from io.Reader) error {
	hash, buffered := xxh3.New(), bufio.NewReaderSize(from, 1<<20)
	r := io.TeeReader(buffered, hash)
	var header stateHeader
	if err := binary.Read(r, binary.NativeEndian, &header); err != nil || header.Layout != t.layout() {
		return errState
	}
	for _, p := range t.trained {
		if err := p.loadPieces(r, header.Optimiser); err != nil {
			return fmt.Errorf("%w: %w", errState, err)
		}
	}
	var sum uint64
	if err := binary.Read(buffered, binary.NativeEndian, &sum); err != nil || sum != hash.Sum64() {
		return errState
	}
	t.steps = int(header.Steps)
	t.eachWith(len(t.trained), func(w *worker, i int) { t.trained[i].load(w) })
	return nil
}

func (p *parameter) loadPieces(r io.Reader, optimiser bool) error {
	exists := make([]bool, len(p.pieces))
	if err := binary.Read(r, binary.NativeEndian, exists); err != nil {
		return err
	}
	for i := range exists {
		if !exists[i] {
			p.pieces[i] = nil
			continue
		}
		for _, array := range p.piece(i).saved(optimiser) {
			if _, err := io.ReadFull(r, kernel.Bytes(array)); err != nil {
				return err
			}
		}
	}
	return nil
}
