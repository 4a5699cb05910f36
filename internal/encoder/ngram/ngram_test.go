package ngram

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/tameez/tameez/internal/engine/sparse"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/text/lexicon"
	"github.com/tameez/tameez/internal/text/normalize"
)

var everything = Settings{Words: 1, WordPairs: 1.5, Chars: 1, Sounds: 2, SoundPairs: 1, SoundChars: 0.5, Shapes: 1, Lexicon: 1, Context: 0.5,
	CharLengths: [2]int{1, 5}, SoundLengths: [2]int{3, 5}, MinCount: 2}

func standardText() *normalize.Normalizer {
	return normalize.New(normalize.DefaultSteps(), lexicon.Builtin())
}

func randomComments(random *rand.Rand, n int) []model.Comment {
	words := strings.Fields("tu Kutta hai,yaar कुत्ता நன்றி 😂 !!! IDIOT f**k @asha #GoHome 12 \xff \u200b")
	text := func() string {
		var chunks []string
		for range random.IntN(9) {
			chunks = append(chunks, words[random.IntN(len(words))]+[]string{"", "", string(rune('a' + random.IntN(26)))}[random.IntN(3)])
		}
		return strings.Join(chunks, " ")
	}
	comments := make([]model.Comment, n)
	for i := range comments {
		comments[i] = model.Comment{Text: text(), Context: text()}
	}
	return comments
}

func fit(t *testing.T, e *Encoder, train, val []model.Comment) (trainX, valX sparse.Matrix) {
	t.Helper()
	trainX, valX, err := e.Fit(t.Context(), model.Job{}, train, val)
	if err != nil {
		t.Fatal(err)
	}
	return trainX, valX
}

func randomWeights(random *rand.Rand, n int) []float32 {
	weights := make([]float32, n)
	for i := range weights {
		weights[i] = float32(random.NormFloat64())
	}
	return weights
}

func apply(p *Projection, comments []model.Comment) model.Matrix {
	out := model.NewMatrix(len(comments), p.width-1)
	p.Apply(comments, out, 0, len(comments))
	return out
}

func TestScoringAgreesWithTheTrainingMatrix(t *testing.T) {
	const outputs = 2
	random, e := rand.New(rand.NewPCG(1, 1)), New(standardText(), everything)
	train, val := randomComments(random, 300), randomComments(random, 100)
	trainX, valX := fit(t, e, train, val)
	weights := randomWeights(random, trainX.Columns()*outputs)
	for x, comments := range map[*sparse.Matrix][]model.Comment{&trainX: train, &valX: val} {
		got := apply(e.Project(weights, outputs), comments)
		for i, value := range got.Data {
			r, want := i/outputs, 0.0
			for _, column := range x.AppendRow(nil, r) {
				want += float64(x.RowScale[r] * x.ColumnScale[column] * weights[int(column)*outputs+i%outputs])
			}
			if math.Abs(value-want) > 1e-4 {
				t.Fatalf("%+v scores %v, but its row gives %v", comments[r], value, want)
			}
		}
	}
}

func TestAFullCacheChangesNoScore(t *testing.T) {
	random, e := rand.New(rand.NewPCG(2, 2)), New(standardText(), everything)
	comments := randomComments(random, 500)
	x, _ := fit(t, e, comments, nil)
	p := e.Project(randomWeights(random, x.Columns()), 1)
	want := apply(p, comments)
	// With one bucket that is never outgrown, the goroutines keep tearing each other's entries.
	crowded := newCache(1, p.width)
	crowded.writes.Store(math.MinInt64)
	p.cache.Store(crowded)
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for range 20 {
				if got := apply(p, comments); !slices.Equal(got.Data, want.Data) {
					t.Error("a crowded cache gives other scores")
					return
				}
			}
		})
	}
	group.Wait()
}

func TestATornEntryIsAMiss(t *testing.T) {
	c, want, sums := newCache(1, 2), ends{edge{1, 2, 3, holdsPhrase}, edge{4, 5, 6, opensPhrase}}, make([]float32, 2)
	for word := checkWord; word < c.stride; word++ {
		clear(c.words)
		c.put(1234, want, []float32{7, -8})
		if got, ok := c.get(1234, sums); !ok || got != want || sums[0] != 7 || sums[1] != -8 {
			t.Fatalf("got %v and %v", got, sums)
		}
		c.words[word].Add(1)
		if _, ok := c.get(1234, sums); ok {
			t.Errorf("a change to word %d went unnoticed", word)
		}
	}
}

func TestInheritedWeightsScoreAsBefore(t *testing.T) {
	random, e := rand.New(rand.NewPCG(3, 3)), New(standardText(), everything)
	comments := randomComments(random, 200)
	x, _ := fit(t, e, comments, nil)
	base, heir := e.Project(randomWeights(random, x.Columns()), 1), New(standardText(), everything)
	weights := heir.Inherit(base)
	grown, _ := fit(t, heir, slices.Repeat([]model.Comment{{Text: "ωψχ ωψχφ"}}, 2), nil)
	if grown.Columns() <= x.Columns() {
		t.Fatal("the new words added no features")
	}
	got := apply(heir.Project(append(weights, make([]float32, grown.Columns()-x.Columns())...), 1), comments)
	if want := apply(base, comments); !slices.EqualFunc(got.Data, want.Data, func(a, b float64) bool { return math.Abs(a-b) < 1e-4 }) {
		t.Error("inherited weights give other scores")
	}
}

// keyList is a chunkStore that remembers nothing.
type keyList []uint64

func (l *keyList) begin()                                { *l = nil }
func (*keyList) expect([]uint64)                         {}
func (*keyList) recall(uint64) (ends, bool)              { return ends{}, false }
func (l *keyList) learn(_ uint64, _ ends, keys []uint64) { *l = append(*l, keys...) }

func featuresUnder(steps *normalize.Normalizer, s Settings, text string) []uint64 {
	var keys keyList
	loose := newWalker(steps, s, &keys).walk(&model.Comment{Text: text})
	return slices.Sorted(slices.Values(append(keys, loose...)))
}

func features(s Settings, text string) []uint64 { return featuresUnder(standardText(), s, text) }

func TestWhatFeaturesTellApart(t *testing.T) {
	words, pairs, sounds := Settings{Words: 1}, Settings{WordPairs: 1}, Settings{Sounds: 1, SoundPairs: 1}
	for _, c := range []struct {
		name     string
		settings Settings
		a, b     string
		same     bool
	}{
		{"a vowel sign", words, "कल", "काल", false},
		{"a Tamil vowel sign", words, "படம்", "பாடம்", false},
		{"emoji", words, "ok 😂", "ok 🔪", false},
		{"a no-break space", everything, "tu tu\u00a0gadha\u202fhai", "tu tu gadha hai", true},
		{"case", words, "Idiot", "idiot", true},
		{"shouting", Settings{Shapes: 1}, "you IDIOT", "you idiot", false},
		{"order", pairs, "not good", "good not", false},
		{"a repeated phrase", pairs, "go home go home", "go home go home go home go home", true},
		{"script", sounds, "tu kutta", "तू कुत्ता", true},
		{"another word", sounds, "tu kutta", "tu billa", false},
	} {
		if a, b := features(c.settings, c.a), features(c.settings, c.b); len(a) == 0 || slices.Equal(a, b) != c.same {
			t.Errorf("%s: %q gives %x and %q gives %x", c.name, c.a, a, c.b, b)
		}
	}
}

func TestPhrasesCountAsTheirWordsWould(t *testing.T) {
	words := lexicon.Builtin().With([]lexicon.Term{{Text: "wet blanket"}, {Text: "oaf"}}, []string{"oaf street"})
	termFeatures := func(text string) []uint64 {
		return featuresUnder(normalize.New(normalize.DefaultSteps(), words), Settings{Lexicon: 1}, text)
	}
	oaf := termFeatures("you oaf")
	for text, counts := range map[string]bool{
		"you WET blanket!": true, "wet-blanket": true, "#WetBlanket": true, "oaf street, you oaf": true,
		"wet dog blanket": false, "on Oaf Street": false,
	} {
		if got := termFeatures(text); len(oaf) == 0 || slices.Equal(got, oaf) != counts || !counts && len(got) > 0 {
			t.Errorf("%q gives %x, and a plain term %x", text, got, oaf)
		}
	}
	if !slices.Contains(termFeatures("I am reading Moby Dick"), cleanPhrase) {
		t.Error("a clean phrase has no feature")
	}
}

func TestIndexNumbersKeysAsAMapWould(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x, want := newIndex(nil), map[uint64]uint32{}
		for _, seed := range rapid.SliceOfN(rapid.Uint64Range(0, 3000), 0, 1500).Draw(t, "keys") {
			key := word.key(seed)
			_, had := want[key]
			if _, found := x.find(key); found != had {
				t.Fatalf("found is %v, want %v", found, had)
			}
			if !had {
				want[key] = uint32(len(want))
			}
			if id, isNew := x.add(key); id != want[key] || isNew == had {
				t.Fatalf("got %d and %v, want %d and %v", id, isNew, want[key], !had)
			}
		}
	})
}

// Saved models hold these keys. If they change, so must the format version, with a migration.
func TestFeatureKeysArePartOfTheModelFormat(t *testing.T) {
	const text = "Tu KUTTAAA hai, f**k off!!! @asha #GoHome https://a.in/x 1,000 😂 कुत्ता நன்றாக അവൻ ｈｅｌｌｏ i d i o t &amp;"
	hash := uint64(hashStart)
	for _, key := range features(everything, text) {
		if familyOf(key) != listed { // a model keeps its own lexicon
			hash = mix(hash, key)
		}
	}
	if want := uint64(0xe91219b611f7dd1f); hash != want {
		t.Errorf("the keys hash to %#x, want %#x", hash, want)
	}
}
