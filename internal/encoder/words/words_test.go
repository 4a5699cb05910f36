package words

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tameez/tameez/internal/encoder/wordvec"
	"github.com/tameez/tameez/internal/engine/cpu"
	"github.com/tameez/tameez/internal/engine/nn"
	"github.com/tameez/tameez/internal/engine/tensor"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/modeltest"
	"github.com/tameez/tameez/internal/text/normalize"
	"github.com/tameez/tameez/internal/train/loop"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func learning(t *testing.T, m wordvec.Method, comments ...model.Comment) Learning {
	folder, err := loop.OpenFolder("", false)
	must(t, err)
	t.Cleanup(folder.Close)
	s := wordvec.Settings{Method: m, Width: 24, Window: 4, LeastCount: 2, Epochs: 6, Negatives: 5, Shortest: 3, Longest: 5}
	return Learning{
		Settings: Settings{Settings: s, MostWords: 1000}, Text: normalize.New(normalize.DefaultSteps(), nil),
		Comments: [][]model.Comment{comments}, Folder: folder,
	}
}

func TestWordsThatKeepCompanyAreNeighbours(t *testing.T) {
	insults := []string{"idiot", "moron", "gadha", "bewakoof"}
	for m, query := range map[wordvec.Method]string{wordvec.SkipGram: "Idiot", USE: "moron", wordvec.FastText: "bewakooff", ELMo: "bewakooff"} {
		l := learning(t, m, modeltest.Talk(1500)...)
		learnt, err := l.Learn(t.Context())
		must(t, err)
		loaded, err := Load(learnt.Bytes(), m)
		must(t, err)
		e, err := NewEmbedder(loaded, l.Text, 0)
		must(t, err)
		neighbours, err := e.Neighbours(t.Context(), 0)
		must(t, err)
		found, err := neighbours.Nearest(t.Context(), query, 3)
		must(t, err)
		if len(found) != 3 || slices.ContainsFunc(found, func(n wordvec.Neighbour) bool {
			return !slices.Contains(insults, n.Word) || strings.EqualFold(n.Word, query)
		}) {
			t.Errorf("%s puts %v nearest to %s", m, found, query)
		}
		if found, _ := neighbours.Nearest(t.Context(), "привет", 3); found != nil {
			t.Errorf("%s has %v for a word that it knows no part of", m, found)
		}
		if _, err := Load(learnt.Bytes(), map[bool]wordvec.Method{true: ELMo, false: wordvec.GloVe}[learnt.IsPlain()]); err == nil {
			t.Errorf("%s loads as another kind of embedding", m)
		}
	}
}

// letters has the words a, b and c, whose vectors are 1, 2 and 4.
func letters() *Embedding {
	return Plain(wordvec.GloVe, wordvec.New([]string{"a", "b", "c"}, 1, []float32{1, 2, 4}))
}

func TestATextsVectorIsTheMeanOfItsWords(t *testing.T) {
	e, err := NewEmbedder(letters(), nil, 0)
	must(t, err)
	got := make([]float32, 4)
	must(t, e.Embed(t.Context(), []model.Comment{{Text: "a c", Context: "b"}, {Text: "c unknown"}, {}, {Text: strings.Repeat("a b ", 9000)}}, got, 0))
	if want := []float32{2.5, 2, 0, 1.5}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// peak is a network whose logit is the largest vector of a window.
func peak(s Settings) *Network {
	return &Network{
		Design{Settings: s, Embedding: letters(), Outputs: []string{"bad"}, Task: model.Task{Kind: model.TwoClasses, Labels: []string{"bad", "good"}},
			Head: func(x *tensor.Tensor, n int) *tensor.Tensor { return nn.Root.Linear("out", x.Pool(tensor.Max), n) }},
		tensor.Weights{"out.weight": tensor.Floats{1}, "out.bias": tensor.Floats{0}},
	}
}

func TestNoPlaceInALongTextHidesAWord(t *testing.T) {
	n := peak(Settings{Length: 8, Harms: []string{"bad"}, Pairs: true})
	s, err := n.Scorer(n.Network().Weights, cpu.Options{})
	must(t, err)
	var comments []model.Comment
	for before := range 30 {
		comments = append(comments, model.Comment{Text: strings.Repeat("a ", before) + "c" + strings.Repeat(" a", 29-before), Context: "b b b b"})
	}
	logits := model.NewMatrix(len(comments), 1)
	must(t, s.Logits(t.Context(), comments, logits, 0))
	if i := slices.IndexFunc(logits.Data, func(logit float64) bool { return math.Abs(logit-4) > 1e-6 }); i >= 0 {
		t.Errorf("after %d words it gives %v", i, logits.Data[i])
	}
}

func TestContextGivesWayToTheComment(t *testing.T) {
	many := func(word string) string { return strings.Repeat(word+" ", 20) }
	texts, long := peak(Settings{Length: 9, Pairs: true}).Encode([]model.Comment{{Text: "a", Context: many("b")}, {Text: many("a"), Context: many("b")}, {}}, 0)
	var got []byte
	for token, id := range texts.IDs {
		if got = append(got, []string{"_abc", "|ABC"}[texts.Types[token]][max(id, -1)+1]); slices.Contains(texts.Ends, token+1) {
			got = append(got, ' ')
		}
	}
	if want := "a|BBBBBBB aaaaaa|BB _| "; string(got) != want || long != 1 {
		t.Errorf("got %q with %d long, want %q", got, long, want)
	}
}

func TestTheLengthCoversAShareOfTheRows(t *testing.T) {
	var comments []model.Comment
	for words := 1; words <= 100; words++ {
		comments = append(comments, model.Comment{Text: strings.Repeat("a ", words)})
	}
	n := peak(Settings{Length: 500, Covers: 0.98})
	if _, long := n.Encode(comments, 0); n.Reads != 98 || long != 2 {
		t.Errorf("it reads %d words, and %d rows are longer", n.Reads, long)
	}
}

func TestAnOwnVocabularyKeepsEmojiAndGrows(t *testing.T) {
	first, err := learning(t, Own, model.Comment{Text: "haan 😂 haan 😂 haan once"}).Learn(t.Context())
	must(t, err)
	next := learning(t, Own, model.Comment{Text: "poda poda haan haan"})
	next.Start = first
	grown, err := next.Learn(t.Context())
	must(t, err)
	if want := []string{unknown, "haan", "😂", "poda"}; !slices.Equal(grown.table.Words, want) {
		t.Errorf("the words are %q, not %q", grown.table.Words, want)
	}
	if !slices.Equal(grown.table.Table[:len(first.table.Table)], first.table.Table) {
		t.Error("the earlier words lost their vectors")
	}
}
