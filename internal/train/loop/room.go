package loop

import (
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/tameez/tameez/internal/engine/cpu"
	"github.com/tameez/tameez/internal/engine/tensor"
	"github.com/tameez/tameez/internal/memory"
)

// need is the size of a network, and what training it takes.
type need struct {
	parameters, trained int
	// multiplied counts the weights of linear layers, and changed those that the rows can change.
	multiplied, changed int64
	longest             int
	// training is in bytes, without the copy of the weights that a check scores with.
	training int64
}

var bytesOfAWeight = map[cpu.Precision]int64{cpu.Int8: 1, cpu.BFloat16: 2, cpu.Float32: 4}

// memory leaves a tenth to spare, for the collector and the threads' scratch.
func (n need) memory(checking cpu.Precision) int64 {
	return (n.training + n.multiplied*bytesOfAWeight[checking]) / 10 * 11
}

// disk has room for two states and two sets of best weights, as the old stay until the new are whole,
// and afterwards for the model, twice as well.
func (n need) disk() int64 {
	return 4 * max(2*3*n.changed+2*n.changed, n.changed+2*int64(n.trained))
}

// plan makes the trainer, or refuses a run for which there is no room.
func (r *run) plan() (need, error) {
	trainer, n, err := r.measure(r.Network)
	if err != nil {
		return n, err
	}
	r.trainer, r.checking = trainer, trainer.Options
	if n.memory(r.checking.Precision) > memory.Available() {
		debug.FreeOSMemory()
	}
	if err := memory.Check("training", n.memory(cpu.Int8)); err != nil {
		return n, r.withLighter(err, memory.Available())
	} else if n.memory(r.checking.Precision) > memory.Available() {
		r.checking.Precision = cpu.Int8
		r.Tell("memory is short, so checks score in int8")
	}
	return n, r.folder.Reserve(n.disk())
}

func (r *run) measure(network Network) (*cpu.Trainer, need, error) {
	trainer, err := cpu.NewTrainer(network.Out, network.Weights, cpu.Training{
		Options: cpu.Options{Precision: r.Precision, Threads: r.Threads}, Optimiser: r.optimiser(), Trains: network.Trains, Seed: r.Seed,
	})
	if err != nil {
		return nil, need{}, err
	}
	n := need{parameters: -network.Scaffolding, multiplied: r.CheckExtra}
	for text := range r.Texts.Ends {
		from, to := r.Texts.Span(text)
		n.longest = max(n.longest, to-from)
	}
	tableRows := max(rowsUsed(r.Texts), n.longest)
	n.training = trainer.Memory(n.longest, tableRows)
	multiplied := map[string]bool{}
	for _, t := range tensor.Order(network.Out) {
		if _, looksUp := t.Op.(tensor.Embed); !looksUp {
			for _, p := range t.Params() {
				multiplied[p.Name] = true
			}
		}
	}
	for _, p := range tensor.Params(network.Out) {
		used := int64(p.Size())
		if multiplied[p.Name] {
			n.multiplied += used
		} else {
			used = used / int64(p.Shape[0]) * int64(min(p.Shape[0], tableRows))
		}
		if n.parameters += p.Size(); network.Trains(p.Name) {
			n.trained, n.changed = n.trained+p.Size(), n.changed+used
		}
		if compact, ok := network.Weights[p.Name].(tensor.Compact); ok {
			n.training += int64(compact.Bytes())
		}
	}
	return trainer, n, nil
}

// rowsUsed counts the rows of a table that some texts look up.
func rowsUsed(texts *tensor.Batch) int {
	rows, bags := map[int32]bool{}, map[int32]bool{}
	for _, id := range texts.IDs {
		if id >= 0 {
			rows[id] = true
		} else if !bags[id] {
			bags[id] = true
			for _, row := range texts.Bags.Of(id) {
				rows[row] = true
			}
		}
	}
	return len(rows)
}

// withLighter adds the methods that would fit to a refusal.
func (r *run) withLighter(refusal error, available int64) error {
	var fitting []string
	if r.Lighter != nil {
		for advice, network := range r.Lighter {
			if _, lighter, err := r.measure(network); err == nil && lighter.memory(cpu.Int8) <= available {
				fitting = append(fitting, fmt.Sprintf("%s (%s)", advice, size(lighter.memory(cpu.Int8))))
			}
		}
	}
	if fitting == nil {
		return refusal
	}
	return fmt.Errorf("%w; these would fit: %s", refusal, strings.Join(fitting, "; "))
}

func size(bytes int64) string {
	if bytes >= 1e9 {
		return fmt.Sprintf("%.1f GB", float64(bytes)/1e9)
	}
	return fmt.Sprintf("%.0f MB", float64(bytes)/1e6)
}
