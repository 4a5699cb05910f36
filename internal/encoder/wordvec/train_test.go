package wordvec

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/tameez/tameez/internal/model"
)

var methods = []Method{SkipGram, CBOW, GloVe, FastText}

func settingsFor(method Method) Settings {
	return Settings{Method: method, Width: 20, Window: 3, LeastCount: 2, Epochs: 2, Negatives: 7, Sample: 0.01, Shortest: 3, Longest: 4}
}

const topics, wordsEach = 8, 12

// topicWord spells a word at random, so that only its company tells its topic.
func topicWord(topic, i int) string {
	return fmt.Sprintf("%06x", rand.NewPCG(uint64(topic), uint64(i)).Uint64()>>40)
}

// topicCorpus is texts that each keep to one topic, but for a word that all share. The topics are not shuffled.
func topicCorpus(words int) *Corpus {
	c, random := new(Corpus), rand.New(rand.NewPCG(1, 2))
	for len(c.IDs) < words {
		text := []string{"the"}
		for range random.IntN(12) {
			text = append(text, topicWord(len(c.IDs)*topics/words, random.IntN(wordsEach)))
		}
		c.Add(text[random.IntN(2):])
	}
	return c
}

func train(t *testing.T, job model.Job, s Settings, c *Corpus) *Vectors {
	t.Helper()
	v, err := Train(t.Context(), job, s, c)
	must(t, err)
	return v
}

func TestWordsOfATopicBecomeNeighboursOnAnyNumberOfThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(5))
	c := topicCorpus(200_000) // enough for two shards
	for _, method := range methods {
		t.Run(string(method), func(t *testing.T) {
			s := settingsFor(method)
			if s.Epochs = 1; method == GloVe {
				s.Epochs = 40
			}
			v := train(t, model.Job{Seed: 1, Threads: 1}, s, c)
			if again := train(t, model.Job{Seed: 1, Threads: 5}, s, c); !slices.Equal(v.Table, again.Table) {
				t.Error("five threads give other vectors than one")
			}
			for topic := range topics {
				var kin []string
				for i := range wordsEach {
					kin = append(kin, topicWord(topic, i))
				}
				for _, n := range v.Nearest(vectorOf(v, kin[0]), wordsEach-1, kin[0]) {
					if !slices.Contains(kin[1:], n.Word) {
						t.Errorf("%v is near a word of topic %d", n, topic)
					}
				}
			}
		})
	}
}

func TestTheSeedMatters(t *testing.T) {
	for _, method := range methods {
		s, c := settingsFor(method), topicCorpus(1000)
		if slices.Equal(train(t, model.Job{Seed: 1}, s, c).Table, train(t, model.Job{Seed: 2}, s, c).Table) {
			t.Errorf("%s gives the same vectors for two seeds", method)
		}
	}
}

func TestAMisspeltWordLandsBesideItsOriginal(t *testing.T) {
	v := train(t, model.Job{}, settingsFor(FastText), topicCorpus(10_000))
	for topic := range topics {
		word := topicWord(topic, 0)
		near := v.Nearest(vectorOf(v, word+"zz"), wordsEach, "")
		if !slices.ContainsFunc(near, func(n Neighbour) bool { return n.Word == word }) {
			t.Errorf("%szz is near %v", word, near)
		}
	}
	subwords := map[string]bool{}
	for _, word := range v.Words {
		for word = "<" + word + ">"; len(word) >= 3; word = word[1:] {
			subwords[word[:3]], subwords[word[:min(4, len(word))]] = true, true
		}
	}
	if rows := len(v.Table)/v.Width - len(v.Words); rows > len(subwords) || rows < len(subwords)*95/100 {
		t.Errorf("there are %d rows for %d subwords", rows, len(subwords))
	}
}

func corpusOf(texts ...string) *Corpus {
	c := new(Corpus)
	for _, text := range texts {
		c.Add(strings.Fields(text))
	}
	return c
}

func TestCorpusAndVocabulary(t *testing.T) {
	c := corpusOf("c a rare b", "", "b a c b")
	if got := fmt.Sprint(c.Words, c.Counts, c.IDs, c.Ends); got != "[c a rare b] [2 2 1 3] [0 1 2 3 3 1 0 3] [4 4 8]" {
		t.Errorf("the corpus is %s", got)
	}
	v := train(t, model.Job{}, settingsFor(SkipGram), c)
	if got := fmt.Sprint(v.Words, v.AppendRows(nil, "a"), v.AppendRows(nil, "rare"), len(v.Table)); got != "[b c a] [2] [] 60" {
		t.Errorf("the words, the rows of two, and the table's size are %s", got)
	}
}

func TestOddCorporaTrain(t *testing.T) {
	for _, method := range methods {
		for name, c := range map[string]*Corpus{"one long text": corpusOf(strings.Repeat("a b c ", 3000)), "lone words": corpusOf("a", "", "a")} {
			var warnings, last string
			job := model.Job{
				Warn:     func(line string) { warnings += line },
				Progress: func(_ string, done, total int) { last = fmt.Sprint(total - done) },
			}
			s := settingsFor(method)
			s.Width, s.Shortest = 1, 4
			if train(t, job, s, c); last != "0" || strings.Contains(warnings, "stay random") != (name == "lone words") {
				t.Errorf("%s on %s: %s steps are left, and the warnings are %q", method, name, last, warnings)
			}
		}
	}
}

func TestTrainingRefuses(t *testing.T) {
	for want, change := range map[string]func(*Settings){
		`vectors.method is "bert"; choose from word2vec, cbow`: func(s *Settings) { s.Method = "bert" },
		"vectors.width is 0; it must be from 1 to":             func(s *Settings) { s.Width = 0 },
		"vectors.window is -1":                                 func(s *Settings) { s.Window = -1 },
		"vectors.negatives is 0":                               func(s *Settings) { s.Negatives = 0 },
		"vectors.sample is 2":                                  func(s *Settings) { s.Sample = 2 },
		"vectors.longest is 2; it must be from 3":              func(s *Settings) { s.Longest = 2 },
		"no word is used 9999 times":                           func(s *Settings) { s.LeastCount = 9999 },
		"set vectors.rate below 1":                             func(s *Settings) { s.Rate, s.Negatives, s.Window, s.Method = 1, 50, 10, SkipGram },
	} {
		s := settingsFor(FastText)
		change(&s)
		_, err := Train(t.Context(), model.Job{}, s, topicCorpus(3000))
		wantError(t, err, want)
	}
	_, err := Train(t.Context(), model.Job{}, settingsFor(CBOW), corpusOf(""))
	wantError(t, err, "hold no words")
}

func TestTrainingStopsWhenAskedOrShortOfMemory(t *testing.T) {
	c := topicCorpus(3000)
	for _, method := range methods {
		ctx, cancel := context.WithCancel(t.Context())
		if _, err := Train(ctx, model.Job{Progress: func(string, int, int) { cancel() }}, settingsFor(method), c); !errors.Is(err, context.Canceled) {
			t.Errorf("%s gives %v when it is cancelled", method, err)
		}
		cancel()
	}
	for i := range 20_000 {
		c.Add([]string{fmt.Sprint(i), fmt.Sprint(i)})
	}
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(1 << 30))
	for _, method := range methods {
		s := settingsFor(method)
		s.Width = 16_000
		_, err := Train(t.Context(), model.Job{}, s, c)
		wantError(t, err, "training word vectors needs")
	}
}
