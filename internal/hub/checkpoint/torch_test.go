package checkpoint

import (
	"archive/zip"
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func pickledInts(numbers ...int) (pickle string) {
	for _, n := range numbers {
		pickle += "\x8a\x08" + string(le.AppendUint64(nil, uint64(n)))
	}
	return pickle
}

// pickledTensor is a view of storage "0", with strings as Python 2 wrote them.
func pickledTensor(stored, offset int, shape, strides []int) string {
	return fmt.Sprintf("ctorch._utils\n_rebuild_tensor_v2\n((U\x07storagectorch\nFloatStorage\nU\x010U\x03cpu%stQ%s(%st(%st\x89NtR",
		pickledInts(stored), pickledInts(offset), pickledInts(shape...), pickledInts(strides...))
}

func pickledState(tensor string) string { return "\x80\x02}U\x01w" + tensor + "s." }

// archiveOf holds a pickle, the storage [1, 2], and further pairs of a name and contents.
func archiveOf(method uint16, pickle string, more ...string) []byte {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for file := range slices.Chunk(append([]string{"data.pkl", pickle, "data/0", "\x00\x00\x80\x3f\x00\x00\x00\x40"}, more...), 2) {
		must(must(archive.CreateHeader(&zip.FileHeader{Name: "archive/" + file[0], Method: method})).Write([]byte(file[1])))
	}
	archive.Close()
	return data.Bytes()
}

var soundTensor = pickledTensor(2, 0, []int{2}, []int{1})

var python2State = "\x80\x02ccollections\nOrderedDict\n]](U\x01w" + soundTensor + "ea\x85R."

func TestReadsAnOrderedDictOfPython2(t *testing.T) {
	w, _ := must(Open(only(torchFile, archiveOf(zip.Store, python2State)))).Tensor("w")
	if got := values(w); !slices.Equal(got, []float32{1, 2}) {
		t.Errorf("got %v", got)
	}
}

var badPickles = []struct{ want, pickle string }{
	{`"builtins.print"`, "cbuiltins\nprint\n)R."},
	{`"builtins.len"`, "\x8c\x08builtins\x8c\x03len\x93."},
	{"opcode 0x69", "(ibuiltins\nprint\n."},
	{"not that of a state dict", "ctorch\nFloatStorage\n)R."},
	{"not that of a state dict", "h\x07."},
	{"not that of a state dict", "N(\x85\x86t."},
	{"cut short", "X\xff\xff\xff\xff"},
	{"not a state dict", "]q\x00h\x00a."},
	{"missing or cut short", pickledState(pickledTensor(3, 0, []int{3}, []int{1}))},
	{"impossible type or size", pickledState(pickledTensor(1<<62+2, 0, []int{2}, []int{1}))},
	{"impossible type or size", pickledState(soundTensor + "sU\x01x" + pickledTensor(9, 0, []int{9}, []int{1}))},
	{"outside its storage", pickledState(pickledTensor(2, 1, []int{2}, []int{1}))},
	{"outside its storage", pickledState(pickledTensor(2, 0, []int{5}, []int{1 << 62}))},
	{"impossible shape", pickledState(pickledTensor(2, -1, []int{2}, []int{1}))},
	{"impossible shape", pickledState(pickledTensor(2, 1, []int{2}, []int{-1}))},
	{"impossible shape", pickledState(pickledTensor(2, 0, []int{2}, nil))},
	{"impossible shape", pickledState(pickledTensor(2, 0, []int{1 << 32, 1 << 32}, []int{0, 0}))},
}

func TestRefusesBadTorchFiles(t *testing.T) {
	refuse := func(want string, data []byte) {
		t.Helper()
		wantRefusal(t, only(torchFile, data), torchFile, want)
	}
	for _, c := range badPickles {
		refuse(c.want, archiveOf(zip.Store, c.pickle))
	}
	refuse(`"torch.nn.modules.linear.Linear"`, fixture("refused/module.bin"))
	refuse("not a state dict", fixture("refused/nested.bin"))
	refuse("not that of a state dict", fixture("refused/negated.bin"))
	refuse("far longer", archiveOf(zip.Store, strings.Repeat("(", maxSteps+1)))
	refuse("not a file of torch.save", []byte("\x80\x02}."))

	sound := pickledState(soundTensor)
	refuse("compressed", archiveOf(zip.Deflate, sound))
	refuse("big-endian", archiveOf(zip.Store, sound, "byteorder", "big"))
	refuse("inconsistent", archiveOf(zip.Store, sound, "data/0", "12345678"))

	overlapping := archiveOf(zip.Store, sound)
	const sizeField = 24 // of an entry in the central directory
	le.PutUint32(overlapping[bytes.Index(overlapping, []byte("PK\x01\x02"))+sizeField:], uint32(len(sound)+100))
	refuse("overlap", overlapping)
}

func FuzzTorchFile(f *testing.F) {
	f.Add(fixture("legacy/" + torchFile))
	f.Add(archiveOf(zip.Store, pickledState(soundTensor)))
	fuzz(f, torchFile, slices.Clone)
}

func FuzzPickle(f *testing.F) {
	f.Add([]byte(python2State))
	for _, c := range badPickles {
		f.Add([]byte(c.pickle))
	}
	fuzz(f, torchFile, func(pickle []byte) []byte { return archiveOf(zip.Store, string(pickle)) })
}
