package cpu

import (
	"context"
	"errors"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/engine/tensor"
)

const vocabulary, longest, classes = 70, 80, 3

func param(name string, shape ...int) *tensor.Param { return &tensor.Param{Name: name, Shape: shape} }

func linear(name string, x *tensor.Tensor, outputs int) *tensor.Tensor {
	return x.Linear(param(name, outputs, x.Width), param(name+".bias", outputs))
}

// tokens is a small encoder that uses every operation on tokens.
func tokens(dropout float32) *tensor.Tensor {
	const width, heads = 24, 4
	words := param("words", vocabulary, width)
	x := tensor.Lookup(words, tensor.Index{Kind: tensor.ID}).Add(tensor.Lookup(words, tensor.Index{Kind: tensor.WrappedID}).Scale(0.5)).
		Add(tensor.Lookup(param("positions", longest, width), tensor.Index{Kind: tensor.Position}))
	x = x.Norm(tensor.Norm{Gain: param("gain", width), Bias: param("shift", width), Epsilon: 1e-5, Centred: true}).Dropout(dropout)
	x = linear("convolution", x.Neighbours(3), width).Activate(tensor.TanhGELU).Add(x)
	x = linear("gates", x, 2*width).LSTM(tensor.LSTM{Weight: param("onward", 2*width, width/2), Bias: param("onward.bias", 2*width)}).
		Concat(linear("gates back", x, 2*width).LSTM(tensor.LSTM{Weight: param("back", 2*width, width/2), Reverse: true})).Add(x)

	distances := tensor.Whole(param("distances", 9, width))
	relative := tensor.Attention{Heads: heads, Scale: 0.4, Dropout: dropout, Terms: []tensor.Term{tensor.HeadBias, tensor.QueryProduct, tensor.KeyProduct},
		Buckets: tensor.NewBuckets(4, func(distance int) int { return distance + 4 })}
	x = tensor.Attend(relative, linear("q", x, width), linear("k", x, width), x,
		tensor.Whole(param("biases", 9, heads)), linear("k", distances, width), linear("q", distances, width)).Add(x)

	turns, normal := []float32{1, 0.3, 0.1}, x.Norm(tensor.Norm{Gain: param("rms", width), Epsilon: 1e-5})
	x = tensor.Attend(tensor.Attention{Heads: heads, Scale: 0.4, Causal: true},
		linear("q2", normal, width).Rotate(turns), linear("k2", normal, width/2).Rotate(turns), linear("v2", normal, width/2)).Add(x)
	return linear("down", linear("gate", x, 70).Activate(tensor.SiLU).Mul(linear("up", x, 70).Activate(tensor.GELU)), width).Add(x)
}

func picked(dropout float32) *tensor.Tensor {
	return linear("logits", linear("hidden", tokens(dropout).Pick(-1).Norm(tensor.Norm{Epsilon: 1e-5}), 8).Activate(tensor.Tanh), classes)
}

func pooled(dropout float32) *tensor.Tensor {
	x := tokens(dropout)
	return linear("logits", x.Pool(tensor.Mean).Concat(x.Pool(tensor.Max)).Concat(x.Pool(tensor.RootMean).Activate(tensor.ReLU)).Concat(x.Pick(0)), classes)
}

func randomWeights(out *tensor.Tensor) tensor.Weights {
	weights := tensor.Weights{}
	for _, p := range tensor.Params(out) {
		hash := fnv.New64()
		hash.Write([]byte(p.Name))
		random, values := rand.New(rand.NewPCG(hash.Sum64(), 0)), make(tensor.Floats, p.Size())
		for i := range values {
			values[i] = float32(random.NormFloat64() / math.Sqrt(float64(p.Size()/p.Shape[0])))
		}
		weights[p.Name] = values
	}
	return weights
}

func randomBatch(seed uint64, lengths ...int) *tensor.Batch {
	random, b := rand.New(rand.NewPCG(seed, 1)), &tensor.Batch{}
	for _, length := range lengths {
		b.Answers = append(b.Answers, tensor.Answer{Token: len(b.IDs) + random.IntN(length), Class: random.IntN(vocabulary), Weight: 0.5})
		for range length {
			b.IDs = append(b.IDs, random.Int32N(vocabulary))
		}
		b.Ends = append(b.Ends, len(b.IDs))
	}
	return b
}

func compile(t testing.TB, out *tensor.Tensor, weights tensor.Weights, o Options) *Program {
	p, err := Compile(out, weights, o)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func score(t rapid.TB, p *Program, b *tensor.Batch, threads int) []float32 {
	out := make([]float32, len(b.Ends)*p.out.width)
	if err := p.Run(context.Background(), b, out, threads); err != nil {
		t.Fatal(err)
	}
	return out
}

func TestATextsScoreDoesNotDependOnItsBatchOrOnThreads(t *testing.T) {
	var programs []*Program
	for _, out := range []*tensor.Tensor{picked(0.1), pooled(0)} {
		for _, set := range kernel.Runnable() {
			for _, precision := range Precisions {
				programs = append(programs, compile(t, out, randomWeights(out), Options{Precision: precision, Kernels: set}))
			}
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		p := programs[rapid.IntRange(0, len(programs)-1).Draw(t, "program")]
		b := randomBatch(rapid.Uint64().Draw(t, "seed"), rapid.SliceOfN(rapid.IntRange(1, longest), 1, 8).Draw(t, "lengths")...)
		together := score(t, p, b, 0)
		for text := range b.Ends {
			var alone tensor.Batch
			alone.AppendTexts(b, text, text+1)
			if got, want := score(t, p, &alone, 1), together[text*classes:][:classes]; !slices.Equal(got, want) {
				t.Fatalf("text %d scores %v alone and %v in its batch", text, got, want)
			}
		}
	})
}

func TestALargeBatchIsCutIntoJobs(t *testing.T) {
	out := picked(0)
	p, few := compile(t, out, randomWeights(out), Options{}), randomBatch(1, 5, longest, 1, 30)
	var many tensor.Batch
	for range 20 {
		many.AppendTexts(few, 0, len(few.Ends))
	}
	want := slices.Repeat(score(t, p, few, 1), 20)
	var callers sync.WaitGroup
	for threads := range 4 {
		callers.Go(func() {
			if !slices.Equal(score(t, p, &many, threads), want) {
				t.Errorf("the scores differ on %d threads", threads)
			}
		})
	}
	callers.Wait()
}

func TestNarrowingChangesNoScore(t *testing.T) {
	whole, b := tokens(0), randomBatch(2, 7, 1, longest)
	weights, all := randomWeights(whole), make([]float32, len(b.IDs)*whole.Width)
	narrowed := compile(t, whole.Pick(-1), weights, Options{Precision: Float32})
	wide := compile(t, whole, weights, Options{Precision: Float32})
	if err := wide.Run(t.Context(), b, all, 0); err != nil {
		t.Fatal(err)
	}
	for text, got := range slices.Collect(slices.Chunk(score(t, narrowed, b, 0), whole.Width)) {
		if want := all[(b.Ends[text]-1)*whole.Width:][:whole.Width]; !slices.Equal(got, want) {
			t.Errorf("text %d gives %v, not %v", text, got, want)
		}
	}
	if last := tensor.Narrow(whole.Pick(-1)); last.Op != whole.Op {
		t.Errorf("the graph still ends in %T", last.Op)
	}
}

func TestAnLSTMOfWordsGivesTheSameOnceItKnowsThem(t *testing.T) {
	read := func(words *tensor.Tensor) *tensor.Tensor {
		return linear("gates", words.Part(1), 256).LSTM(tensor.LSTM{Weight: param("onward", 256, 64), Bias: param("bias", 256)}).Pool(tensor.Mean)
	}
	words := tensor.Lookup(param("words", vocabulary, 24), tensor.Index{})
	folded, plain, b := read(words), read(words.Scale(1)), pairs()
	if len(tensor.Order(foldLookUps(folded))) != 2 || len(tensor.Order(foldLookUps(plain))) != 6 {
		t.Error("the wrong graphs are folded")
	}
	want := score(t, compile(t, plain, randomWeights(plain), Options{Precision: BFloat16}), b, 1)
	p := compile(t, folded, randomWeights(plain), Options{Precision: BFloat16})
	for _, when := range []string{"at first", "later"} {
		if !slices.Equal(score(t, p, b, 0), want) {
			t.Errorf("it differs %s", when)
		}
	}
}

func TestAPartOfBagsIsTheMeanOfItsRows(t *testing.T) {
	table := param("words", 4, 1)
	p := compile(t, tensor.Lookup(table, tensor.Index{}).Part(1).Pool(tensor.Mean), tensor.Weights{"words": tensor.Floats{1, 10, 100, 1000}}, Options{})
	bags := new(tensor.Bags)
	b := &tensor.Batch{IDs: []int32{3, bags.Add(0, 1), 2, bags.Add(), 1}, Types: []int32{0, 1, 1, 1, 0}, Ends: []int{3, 5}, Bags: bags}
	if got, want := score(t, p, b, 0), []float32{(5.5 + 100) / 2, 0}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if b.Types[4] = 1; p.Run(t.Context(), b, make([]float32, 2), 0) == nil {
		t.Error("a text of one part is taken")
	}
}

func TestALargeColumnDoesNotCoarsenInt8(t *testing.T) {
	const width = 256
	normal := tensor.Lookup(param("words", vocabulary, width), tensor.Index{}).Norm(tensor.Norm{Gain: param("gain", width), Epsilon: 1e-5})
	out := linear("layer", normal, width).Pool(tensor.Max)
	weights, gain, b := randomWeights(out), slices.Repeat(tensor.Floats{1}, width), randomBatch(4, 1, 1, 1, 1, 1, 1, 1, 1)
	gain[7], weights["gain"] = 100, gain
	exact := score(t, compile(t, out, weights, Options{Precision: Float32}), b, 0)
	rough := score(t, compile(t, out, weights, Options{}), b, 0)
	squares := dot(exact, exact) - 2*dot(exact, rough) + dot(rough, rough)
	if typical := math.Sqrt(squares / float64(len(exact))); !(typical < 0.025) {
		t.Errorf("the typical error is %v", typical)
	}
}

func TestScoringDoesNotAllocate(t *testing.T) {
	out := pooled(0)
	p, b, scores := compile(t, out, randomWeights(out), Options{}), randomBatch(3, 9, 70, 2), make([]float32, 3*classes)
	fewest := math.Inf(1) // the pool of runs may be emptied at any time
	for range 20 {
		fewest = min(fewest, testing.AllocsPerRun(1, func() { _ = p.Run(context.Background(), b, scores, 0) }))
	}
	if fewest > 0 {
		t.Errorf("a run allocates %v times", fewest)
	}
}

func TestBadBatchesAreRefused(t *testing.T) {
	out := picked(0)
	p := compile(t, out, randomWeights(out), Options{})
	for want, b := range map[string]*tensor.Batch{
		"81 tokens": randomBatch(1, longest+1),
		"0 tokens":  {IDs: []int32{1}, Ends: []int{1, 1}},
		"outside":   {IDs: []int32{vocabulary}, Ends: []int{1}},
	} {
		if err := p.Run(t.Context(), b, make([]float32, 2*classes), 0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := p.Run(ctx, randomBatch(1, 3), make([]float32, classes), 0); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled run gives %v", err)
	}
}
