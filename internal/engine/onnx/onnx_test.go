package onnx

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tameez/tameez/internal/engine/tensor"
)

// What the files compute is tested in ONNX Runtime, on every architecture, in package arch.

// fields lists the values of a field that holds bytes.
func fields(t *testing.T, m []byte, field protowire.Number) (found [][]byte) {
	for len(m) > 0 {
		number, _, size := protowire.ConsumeField(m)
		if size < 0 {
			t.Fatal(protowire.ParseError(size))
		}
		if number == field {
			inner, _ := protowire.ConsumeBytes(m[protowire.SizeTag(number):size])
			found = append(found, inner)
		}
		m = m[size:]
	}
	return found
}

func written(t *testing.T, out *tensor.Tensor, weights tensor.Weights) (graph []byte) {
	var file bytes.Buffer
	if err := Write(&file, out, weights); err != nil {
		t.Fatal(err)
	}
	return fields(t, file.Bytes(), modelGraph)[0]
}

func table(rows, width int) *tensor.Param {
	return &tensor.Param{Name: "table", Shape: []int{rows, width}}
}

func TestWeightsAreWrittenOnceForEachUse(t *testing.T) {
	const rows = chunk/2 + 3
	words, values, turned := table(rows, 2), make(tensor.Floats, 2*rows), make([]float32, 2*rows)
	for i := range values {
		values[i], turned[i%2*rows+i/2] = float32(i), float32(i)
	}
	x := tensor.Lookup(words, tensor.Index{Kind: tensor.ID}).Add(tensor.Lookup(words, tensor.Index{Kind: tensor.WrappedID}))
	want := map[string][]float32{"table": values, "table.T": turned}
	for _, weight := range fields(t, written(t, x.Linear(words, nil), tensor.Weights{"table": values}), graphInitializers) {
		name := string(fields(t, weight, tensorName)[0])
		if raw, _ := binary.Append(nil, binary.LittleEndian, want[name]); strings.HasPrefix(name, "table") && !bytes.Equal(fields(t, weight, tensorRaw)[0], raw) {
			t.Errorf("%s is repeated or has other values", name)
		}
		delete(want, name)
	}
	if len(want) > 0 {
		t.Errorf("%d weights are missing", len(want))
	}
}

func TestTypesAreAnInputOnlyIfThereAreSeveral(t *testing.T) {
	for kinds, want := range map[int][]string{1: {"input_ids", "attention_mask"}, 2: {"input_ids", "attention_mask", "token_type_ids"}} {
		out := tensor.Lookup(table(kinds, 1), tensor.Index{Kind: tensor.Type})
		var got []string
		for _, input := range fields(t, written(t, out, tensor.Weights{"table": make(tensor.Floats, kinds)}), graphInputs) {
			got = append(got, string(fields(t, input, valueName)[0]))
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestNothingIsWrittenOfAModelThatCannotBe(t *testing.T) {
	huge := tensor.Lookup(table(1<<19, 1<<10), tensor.Index{})
	for says, weights := range map[string]tensor.Weights{"at most 2 GiB": {"table": tensor.Floats{}}, "no values for the weight table": nil} {
		var file bytes.Buffer
		if err := Write(&file, huge, weights); err == nil || !strings.Contains(err.Error(), says) || file.Len() > 0 {
			t.Errorf("got %d bytes and the error %v, want %q", file.Len(), err, says)
		}
	}
}

func TestAGraphForTrainingIsRefused(t *testing.T) {
	x := tensor.Lookup(table(1, 1), tensor.Index{})
	for says, out := range map[string]*tensor.Tensor{"Loss": x.Pick(0).Loss(tensor.SoftmaxLoss), "Ask": x.Ask().Scale(2)} {
		var file bytes.Buffer
		err := Write(&file, out, tensor.Weights{"table": tensor.Floats{1}})
		if err == nil || !strings.Contains(err.Error(), says+" is only for training") || file.Len() > 0 {
			t.Errorf("%s: got %d bytes and the error %v", says, file.Len(), err)
		}
	}
}

func TestAFailedWriteIsReported(t *testing.T) {
	reader, writer := io.Pipe()
	reader.Close()
	for _, rows := range []int{1, chunk} {
		err := Write(writer, tensor.Lookup(table(rows, 1), tensor.Index{}), tensor.Weights{"table": make(tensor.Floats, rows)})
		if !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("%d rows: got %v", rows, err)
		}
	}
}
