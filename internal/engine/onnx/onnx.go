// Package onnx writes a graph and its weights as an ONNX model.
package onnx

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"math"

	"github.com/tameez/tameez/internal/engine/tensor"
)

const (
	irVersion = 8
	opset     = 18
	// maxSize is the largest message that protobuf's readers take.
	maxSize = math.MaxInt32
	// chunk is the number of values that are written at once.
	chunk = 1 << 16
)

// Write writes a model that takes input_ids, attention_mask and, if the graph tells types apart,
// token_type_ids: int64 of [batch, length], padded on the right. Its output is float32 of
// [batch, width], or [batch, length, width] if out has a row for each token. Dropout is left out.
func Write(w io.Writer, out *tensor.Tensor, weights tensor.Weights) error {
	g, err := trace(out)
	if err != nil {
		return err
	}
	size := int64(len(g.body))
	for _, weight := range g.weights {
		if weights[weight.Name] == nil {
			return fmt.Errorf("there are no values for the weight %s", weight.Name)
		}
		size += int64(len(weight.header())) + weight.bytes()
	}
	model := message{}.number(modelIRVersion, irVersion).text(modelProducer, "tameez").
		inner(modelOpsets, message{}.number(opsetVersion, opset)).start(modelGraph, size)
	if size += int64(len(model)); size > maxSize {
		return fmt.Errorf("the model takes %.1f GiB in float32, and an ONNX file holds at most 2 GiB; use a smaller model", float64(size)/(1<<30))
	}
	// A bufio.Writer keeps its first error for Flush.
	buffered := bufio.NewWriter(w)
	_, _ = buffered.Write(append(model, g.body...))
	for _, weight := range g.weights {
		if err := weight.write(buffered, weights[weight.Name]); err != nil {
			return err
		}
	}
	return buffered.Flush()
}

// weight is a Param in the file. Its values are streamed, so that the model is never whole in memory.
type weight struct {
	*tensor.Param
	// transposed gives a linear layer one column for each output, as MatMul needs.
	transposed bool
}

func (w weight) name() string {
	if w.transposed {
		return w.Name + ".T"
	}
	return w.Name
}

func (w weight) bytes() int64 { return 4 * int64(w.Size()) }

// header is the weight's entry in the graph, up to its values.
func (w weight) header() message {
	shape := w.Shape
	if w.transposed {
		shape = []int{w.Size() / shape[0], shape[0]}
	}
	header := tensorHeader(w.name(), typeFloat, shape).start(tensorRaw, w.bytes())
	return append(message{}.start(graphInitializers, int64(len(header))+w.bytes()), header...)
}

func (w weight) write(to io.Writer, values tensor.Values) error {
	defer values.Evict()
	source := values
	if w.transposed {
		source = transpose(values, w.Shape[0], w.Size()/w.Shape[0])
	}
	if _, err := to.Write(w.header()); err != nil {
		return err
	}
	buffer := make([]float32, min(chunk, w.Size()))
	for from := 0; from < w.Size(); from += chunk {
		part := buffer[:min(chunk, w.Size()-from)]
		source.Read(part, from)
		if err := binary.Write(to, binary.LittleEndian, part); err != nil {
			return err
		}
	}
	return nil
}

func transpose(values tensor.Values, rows, columns int) tensor.Floats {
	turned, row := make(tensor.Floats, rows*columns), make([]float32, columns)
	for i := range rows {
		values.Read(row, i*columns)
		for j, value := range row {
			turned[j*rows+i] = value
		}
	}
	return turned
}
