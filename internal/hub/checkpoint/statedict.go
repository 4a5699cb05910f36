package checkpoint

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/hub/safetensors"
)

// The only functions that a pickle may name. We make what they would have returned.
const (
	orderedDict      global = "collections.OrderedDict"
	rebuildTensor    global = "torch._utils._rebuild_tensor_v2"
	rebuildTyped     global = "torch._utils._rebuild_tensor_v3"
	rebuildParameter global = "torch._utils._rebuild_parameter"
)

const maxRank = 16

// storage is an array in the file, which tensors may share.
type storage struct {
	kind     string
	length   int // in bytes
	from     int // its place in the file, once found
	isPlaced bool
}

// view is a tensor as its pickle describes it.
type view struct {
	storage        *storage
	kind           string
	offset         int
	shape, strides []int
}

// kindOf translates a storage class or a dtype, and gives "" for any other name.
func kindOf(name global) string {
	switch strings.TrimPrefix(string(name), "torch.") {
	case "FloatStorage":
		return "F32"
	case "HalfStorage":
		return "F16"
	case "BFloat16Storage":
		return "BF16"
	case "DoubleStorage":
		return "F64"
	case "LongStorage":
		return "I64"
	case "IntStorage":
		return "I32"
	case "ShortStorage":
		return "I16"
	case "CharStorage":
		return "I8"
	case "ByteStorage", "storage.UntypedStorage":
		return "U8"
	case "BoolStorage":
		return "BOOL"
	case "float8_e4m3fn":
		return "F8_E4M3"
	case "float8_e5m2":
		return "F8_E5M2"
	}
	return ""
}

func sizeOf(kind string) int { return safetensors.Bits(kind) / 8 }

func (u *unpickler) global(module, name string) global {
	g := global(module + "." + name)
	if g != orderedDict && g != rebuildTensor && g != rebuildTyped && g != rebuildParameter && kindOf(g) == "" {
		u.fail(unsupported(fmt.Sprintf("its pickle names %.200q, which is not part of plain weights and is never run", g)))
	}
	return g
}

// storage resolves a persistent id: "storage", the class, a key, the device, the number of
// elements and, in the legacy format, a view that is None since PyTorch 0.4.1.
func (u *unpickler) storage(id tuple) *storage {
	if len(id) < 5 || id[0] != "storage" || len(id) > 5 && id[5] != nil {
		u.fail(errPickleInvalid)
		return nil
	}
	kind, key, count := kindOf(as[global](u, id[1])), as[string](u, id[2]), as[int](u, id[4])
	s := storage{kind: kind, length: count * sizeOf(kind)}
	if u.storages[key] == nil {
		u.storages[key] = &s
	}
	if kind == "" || count < 0 || float64(count) > 1<<50 || *u.storages[key] != s {
		u.fail(fmt.Errorf("storage %.40q has an impossible type or size", key))
	}
	return u.storages[key]
}

func (u *unpickler) call(function global, args tuple) value {
	switch {
	case function == orderedDict && len(args) == 0:
		return &dict{}
	case function == orderedDict && len(args) == 1:
		return u.dictOfPairs(as[*list](u, args[0]))
	case function == rebuildParameter && len(args) == 3:
		return as[*view](u, args[0])
	case function == rebuildTensor && len(args) == 6, function == rebuildTyped && len(args) == 7:
		// One more argument would mark values that are stored negated, so it must not be ignored.
		v := &view{storage: as[*storage](u, args[0]), offset: as[int](u, args[1]), shape: u.sizes(args[2]), strides: u.sizes(args[3])}
		if function == rebuildTyped {
			v.kind = kindOf(as[global](u, args[6]))
		} else if v.storage != nil {
			v.kind = v.storage.kind
		}
		return v
	}
	u.fail(errPickleInvalid)
	return nil
}

// dictOfPairs makes an OrderedDict as Python 2 pickled it.
func (u *unpickler) dictOfPairs(pairs *list) *dict {
	d := &dict{}
	if pairs == nil {
		return d
	}
	for _, item := range pairs.items {
		if pair := as[*list](u, item); pair != nil && len(pair.items) == 2 {
			d.items = append(d.items, pair.items...)
		} else {
			u.fail(errPickleInvalid)
		}
	}
	pairs.items = nil // so that a pickle cannot have one long list copied again and again
	return d
}

func (u *unpickler) sizes(v value) []int {
	items := as[tuple](u, v)
	if len(items) > maxRank {
		u.fail(errPickleInvalid)
		return nil
	}
	sizes := make([]int, len(items))
	for i, item := range items {
		sizes[i] = as[int](u, item)
	}
	return sizes
}

// tensorsOf lists a state dict's tensors, once their storages are placed. Other entries hold no weights.
func tensorsOf(state value, fileSize int) (tensors, error) {
	found := tensors{}
	if d, ok := state.(*dict); ok {
		for i := 0; i < len(d.items); i += 2 {
			name, isNamed := d.items[i].(string)
			v, isTensor := d.items[i+1].(*view)
			if !isNamed || !isTensor {
				continue
			}
			t, err := v.tensor(fileSize)
			if err != nil {
				return nil, fmt.Errorf("tensor %.200q %w", name, err)
			}
			found[name] = t
		}
	}
	if len(found) == 0 {
		return nil, unsupported("it is not a state dict, which maps names to tensors")
	}
	return found, nil
}

func (v *view) tensor(fileSize int) (*Tensor, error) {
	errShape := errors.New("has an impossible shape")
	if len(v.shape) != len(v.strides) || v.offset < 0 || v.kind == "" {
		return nil, errShape
	}
	count, span, isDense := 1.0, 1.0, true // floats, so that lying sizes cannot overflow
	for axis, length := range slices.Backward(v.shape) {
		size, stride := float64(length), float64(v.strides[axis])
		isDense = isDense && (size == 1 || stride == count)
		span += (size - 1) * stride
		// With strides of zero, a few bytes could pass for any number of values.
		if count *= max(size, 1); size < 0 || stride < 0 || count > float64(fileSize) {
			return nil, errShape
		}
	}
	t := &Tensor{kind: v.kind, shape: v.shape}
	if elements(v.shape) == 0 {
		return t, nil
	}
	size := sizeOf(v.kind)
	if !v.storage.isPlaced || (float64(v.offset)+span)*float64(size) > float64(v.storage.length) {
		return nil, errors.New("reaches outside its storage")
	}
	t.from = v.storage.from + v.offset*size
	t.to = t.from + int(span)*size
	if !isDense {
		t.strides = v.strides
	}
	return t, nil
}
