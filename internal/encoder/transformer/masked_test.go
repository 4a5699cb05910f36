package transformer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tameez/tameez/internal/encoder/transformer/arch"
	"github.com/tameez/tameez/internal/engine/cpu"
	"github.com/tameez/tameez/internal/engine/nn"
	"github.com/tameez/tameez/internal/engine/optim"
	"github.com/tameez/tameez/internal/engine/tensor"
	"github.com/tameez/tameez/internal/hub/safetensors"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/modeltest"
	"github.com/tameez/tameez/internal/train/loop"
)

// A made-up language uses one in wordGap of the first words of a larger vocabulary.
const topics, topicWords, wordGap, allWords, specialWords = 8, 4, 7, 1500, 5

const maskedBERT = `"model_type": "bert", "hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2`

// untrained is a checkpoint of the made-up language, with a masked-language head or without.
func untrained(t *testing.T, config string, head bool) modeltest.Checkpoint {
	vocabulary := "[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\n"
	for id := specialWords; id < allWords; id++ {
		vocabulary += fmt.Sprintf("w%d\n", id)
	}
	files := modeltest.Checkpoint{
		"vocab.txt":             {Data: []byte(vocabulary)},
		"tokenizer_config.json": {Data: []byte(`{"tokenizer_class": "BertTokenizer"}`)},
		"config.json":           {Data: fmt.Appendf(nil, `{"vocab_size": %d, "max_position_embeddings": 20, "pad_token_id": 0, %s}`, allWords, config)},
		"model.safetensors":     {},
	}
	c, err := arch.ReadConfig(files)
	must(t, err)
	out := c.Encoder()
	if head {
		out, err = c.MaskedLanguage()
		must(t, err)
	}
	var tensors []safetensors.Source
	for _, p := range tensor.Params(out) {
		tensors = append(tensors, safetensors.Source{Name: p.Name, Shape: p.Shape, Read: nn.Init{Deviation: 0.1}.Fresh(out, p).Read})
	}
	var weights bytes.Buffer
	must(t, safetensors.Write(&weights, tensors))
	files["model.safetensors"].Data = weights.Bytes()
	return files
}

// onTopics gives comments whose words each keep to one topic, so that some tell of the rest.
func onTopics(n int) []model.Comment {
	comments, random := make([]model.Comment, n), rand.New(rand.NewPCG(1, 2))
	for i := range comments {
		topic := random.IntN(topics)
		for range 6 + random.IntN(8) {
			comments[i].Text += fmt.Sprintf("w%d ", wordGap*(1+topic*topicWords+random.IntN(topicWords)))
		}
	}
	return comments
}

// maskedRun is one call of Fit, and where it wrote.
type maskedRun struct {
	*Masking
	*Corpus
	dir     string
	history []model.Trial
}

func readMasked(t *testing.T, from modeltest.Checkpoint, comments []model.Comment) maskedRun {
	r := maskedRun{dir: filepath.Join(t.TempDir(), "out")}
	var err error
	r.Masking, err = Mask(from, Settings{Window: 16}, 1, r.dir)
	must(t, err)
	r.Corpus, err = r.Read(t.Context(), model.Job{}, comments)
	must(t, err)
	return r
}

func (r *maskedRun) fit(ctx context.Context, job model.Job, state string, resume bool) error {
	folder, err := loop.OpenFolder(state, resume)
	if err != nil {
		return err
	}
	defer folder.Close()
	r.history, err = r.Fit(ctx, job, loop.Settings{
		Optimiser: optim.AdamW, Rate: 1e-2, Momentum: 0.9, Decay: 0.01, Clip: 1, Batch: 16, Epochs: 4,
		Schedule: optim.Linear, WarmUp: 0.1, SaveEvery: loop.Duration(time.Minute), Precision: cpu.Float32,
	}, r.Corpus, folder)
	return err
}

func (r *maskedRun) best() model.Trial {
	return r.history[slices.IndexFunc(r.history, func(t model.Trial) bool { return t.Chosen })]
}

func TestMaskedTrainingLearnsFromContextAndSparesOtherRows(t *testing.T) {
	for _, head := range []bool{true, false} {
		r := readMasked(t, untrained(t, maskedBERT, head), onTopics(600))
		must(t, r.fit(t.Context(), model.Job{}, "", false))
		before, after, blind := r.history[0], r.best(), math.Log(topics*topicWords)
		if before.Steps != 0 || after.ValLoss > 0.9*blind || after.ValAccuracy <= before.ValAccuracy {
			t.Errorf("with a head %v, the marks went from %+v to %+v", head, before, after)
		}
		if fitted := before.ValLoss < 1.1*blind; fitted == head {
			t.Errorf("with a head %v, the loss before the first step is %v", head, before.ValLoss)
		}

		saved, err := Mask(os.DirFS(r.dir), Settings{}, 2, filepath.Join(t.TempDir(), "again"))
		must(t, err)
		if saved.fresh != nil {
			t.Errorf("the result lacks %v", saved.fresh)
		}
		for _, p := range r.tuning.graph.out.Params() { // the words and their biases
			old, now, width := r.tuning.start.All(p), saved.tuning.start.All(p), p.Size()/allWords
			for id := specialWords; id < allWords; id++ {
				used := id%wordGap == 0 && id <= wordGap*topics*topicWords
				if slices.Equal(old[id*width:][:width], now[id*width:][:width]) == used {
					t.Fatalf("row %d of %s: used is %v, and so is unchanged", id, p.Name, used)
				}
			}
		}
	}
}

func TestMaskedTrainingResumesExactly(t *testing.T) {
	from, comments, state := untrained(t, maskedBERT, false), onTopics(100), filepath.Join(t.TempDir(), "state")
	whole := readMasked(t, from, comments)
	must(t, whole.fit(t.Context(), model.Job{Threads: 2}, "", false))

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	broken := readMasked(t, from, comments)
	err := broken.fit(ctx, model.Job{Threads: 1, Pulse: func(p model.Pulse) {
		if p.Epoch > 1.4 {
			stop()
		}
	}}, state, false)
	if !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	other := readMasked(t, from, onTopics(101))
	if err := other.fit(t.Context(), model.Job{}, state, true); err == nil || !strings.Contains(err.Error(), "a different set of comments") {
		t.Errorf("other comments give %v", err)
	}
	resumed := readMasked(t, from, comments)
	must(t, resumed.fit(t.Context(), model.Job{Threads: 1}, state, true))
	want, err := os.ReadFile(filepath.Join(whole.dir, weightsFile))
	must(t, err)
	got, err := os.ReadFile(filepath.Join(resumed.dir, weightsFile))
	must(t, err)
	if !bytes.Equal(got, want) || !slices.Equal(resumed.history, whole.history) {
		t.Errorf("the weights differ, or the history:\n%v\n%v", resumed.history, whole.history)
	}
}

func TestMasksAreBERTs(t *testing.T) {
	const mask, texts = 1, 2000
	m := masks{mask: mask, special: []int32{0, mask}}
	for id := range int32(500) {
		m.words = append(m.words, 100+id)
	}
	for words, asked := range map[int]int{1: 1, 3: 1, 20: 3, 40: 6} {
		var b tensor.Batch
		for range texts {
			b.IDs = slices.Concat(b.IDs, []int32{0}, slices.Repeat([]int32{7}, words), []int32{mask, 0})
			b.Ends = append(b.Ends, len(b.IDs))
		}
		plain := slices.Clone(b.IDs)
		m.teach(&b, nil, rand.New(rand.NewPCG(0, 0)))
		shares, places := map[int32]float64{}, map[int]bool{}
		for _, a := range b.Answers {
			if plain[a.Token] != 7 || a.Class != 7 {
				t.Fatalf("%+v asks for a special token, or has the wrong answer", a)
			}
			shares[min(b.IDs[a.Token], 100)] += float64(a.Weight)
			b.IDs[a.Token], places[a.Token%(words+3)] = 7, true
		}
		for text := range texts {
			if from, to := b.AnswersOf(text); to-from != asked {
				t.Fatalf("%d of %d words are asked for", to-from, words)
			}
		}
		if math.Abs(shares[mask]-0.8)+math.Abs(shares[7]-0.1)+math.Abs(shares[100]-0.1) > 0.04 || len(places) != words || !slices.Equal(b.IDs, plain) {
			t.Errorf("%d words: the shares are %v, over %d places, or other tokens changed", words, shares, len(places))
		}
	}
}

func TestEveryWindowOfALongTextIsLearntFrom(t *testing.T) {
	comments := make([]model.Comment, 20)
	for i := range comments {
		for word := range 50 {
			comments[i].Text += fmt.Sprintf("w%d ", 100+50*i+word)
		}
	}
	r := readMasked(t, untrained(t, maskedBERT, true), comments)
	// 19 comments are learnt from, and share no word with the one that is held out.
	if got := len(slices.Compact(slices.Sorted(slices.Values(r.train.IDs)))); got != 19*50+2 || len(r.held.Ends) != len(r.train.Ends)/19 {
		t.Errorf("%d different tokens in %d windows, and %d held out", got, len(r.train.Ends), len(r.held.Ends))
	}
}

func TestStandInsCountForTheTokensLeftOut(t *testing.T) {
	r := readMasked(t, untrained(t, maskedBERT, true), onTopics(200))
	n, err := r.network(r.cut)
	must(t, err)
	whole, err := (&maskedChecker{Masking: r.Masking, Corpus: r.Corpus}).check(t.Context(), n.Weights, cpu.Options{Precision: cpu.Float32})
	must(t, err)
	for i, id := range r.held.IDs {
		r.held.IDs[i], _ = r.cut.ID(id)
	}
	for i, a := range r.held.Answers {
		id, _ := r.cut.ID(int32(a.Class))
		r.held.Answers[i].Class = int(id)
	}
	program, err := cpu.Compile(n.Out, n.Weights, cpu.Options{Precision: cpu.Float32})
	must(t, err)
	losses, loss := make([]float32, len(r.held.Answers)), 0.0
	must(t, program.Run(t.Context(), r.held, losses, 1))
	for _, part := range losses {
		loss += float64(part)
	}
	if math.Abs(loss-whole.ValLoss) > 0.03 {
		t.Errorf("training sees a loss of %v, where the whole vocabulary gives %v", loss, whole.ValLoss)
	}
}
