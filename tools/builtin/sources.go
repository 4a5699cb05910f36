package main

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/tameez/tameez/internal/model"
)

// source is a public data set whose licence lets the model learn from it.
type source struct {
	Name, Language, Credit, Licence string

	files []string
	// weight balances the sources: Hindi has a twentieth of the rows that English has.
	weight float64
	// label says what the source's own labels mean for the outputs.
	label labeller
}

type labeller func(record) (targets, error)

var (
	harmless  = targets{}
	offensive = says(1, abusive)
	hateful   = says(1, abusive, identityHate)
	// otherLanguage rows say nothing about offence.
	otherLanguage = says(model.Unknown)
)

var sources = []source{
	{"Uli, Hindi", "hi", "Tattle", "CC BY 4.0", []string{"open/uli-hi/train"}, 1, uli},
	{"Uli, Tamil", "ta", "Tattle", "CC BY 4.0", []string{"open/uli-ta/train"}, 1, uli},
	{"Uli, English", "en", "Tattle", "CC BY 4.0", []string{"open/uli-en/train"}, 0.5, uli},
	{"DravidianCodeMix, Tamil", "ta", "Chakravarthi et al.", "CC BY 4.0",
		[]string{"bench/dravidian-ta/train", "bench/dravidian-ta/val"}, 0.5, dravidian},
	{"DravidianCodeMix, Malayalam", "ml", "Chakravarthi et al.", "CC BY 4.0",
		[]string{"bench/dravidian-ml/train", "bench/dravidian-ml/val"}, 0.7, dravidian},
	{"Hate Speech and Offensive Language", "en", "Davidson et al. 2017", "MIT", []string{"open/davidson"}, 0.3,
		byLabel{"hate": hateful, "offensive": offensive.and(0, identityHate), "neither": harmless}.read},
	// Its normal rows are often coarse, so they show only what is not hate.
	{"HateXplain", "en", "Mathew et al. 2021", "MIT", []string{"open/hatexplain"}, 0.3,
		byLabel{"hatespeech": hateful, "offensive": offensive, "normal": says(0, identityHate)}.read},
	{"Measuring Hate Speech", "en", "Kennedy et al., UC Berkeley D-Lab", "CC BY 4.0", []string{"open/measuring-hate-speech"}, 0.5,
		byLabel{"hate": hateful, "not_hate": says(0, identityHate, threat)}.read},
	{"EDOS", "en", "Kirk et al. 2023", "CC0", []string{"open/edos"}, 0.4, edos},
	{"HatemojiBuild", "en", "Kirk et al. 2022", "CC BY 4.0", []string{"open/hatemoji-build"}, 2,
		byLabel{"hate": hateful, "not_hate": says(0, identityHate)}.read},
	{"Toxic comments, six labels", "en", "Jigsaw", "CC0", []string{"open/jigsaw-multilabel"}, 1, jigsaw},
	{"Toxic comments, two classes", "en", "Jigsaw", "CC0", []string{"open/jigsaw-binary"}, .5, toxicOrClean},
	{"Wikipedia talk pages", "en", "Pavlopoulos et al. 2020", "Apache 2.0", []string{"open/wikipedia-talk"}, 0.4, toxicOrClean},
	{"Toxic spans", "en", "Pavlopoulos et al., SemEval-2021 Task 5", "CC0", []string{"open/toxic-spans"}, .3, toxicOrClean},
	{"ParaDetox", "en", "Logacheva et al. 2022", "CC0", []string{"open/paradetox"}, 0.3,
		byLabel{"toxic": offensive.and(0, identityHate), "clean": harmless}.read},
	{"Toxicity", "en", "Surge AI", "MIT", []string{"open/surge-toxicity"}, 1, toxicOrClean},
}

// byLabel reads a source that has one column of classes.
type byLabel map[string]targets

func (b byLabel) read(r record) (targets, error) {
	t, known := b[r["label"]]
	if !known {
		return t, fmt.Errorf("unknown label %q", r["label"])
	}
	return t, nil
}

var toxicOrClean = byLabel{"toxic": offensive, "clean": harmless}.read

var dravidian = byLabel{
	"Not_offensive":                        harmless,
	"Offensive_Untargetede":                offensive.and(0, identityHate),
	"Offensive_Targeted_Insult_Individual": offensive.and(1, insult).and(0, identityHate),
	"Offensive_Targeted_Insult_Group":      offensive.and(1, insult), // often a film star's fans
	"Offensive_Targeted_Insult_Other":      offensive.and(1, insult),
	"not-Tamil":                            otherLanguage,
	"not-malayalam":                        otherLanguage,
}.read

func edos(r record) (targets, error) {
	t, err := byLabel{"sexist": hateful.and(1, sexism).and(0, threat), "not sexist": says(0, sexism)}.read(r)
	if strings.Contains(r["category"], "threats") {
		t[threat] = 1
	}
	return t, err
}

func uli(r record) (targets, error) {
	t, err := shares(r, map[int]string{abusive: "explicit_or_aggressive", sexism: "gendered_abuse"})
	if t[abusive] == 0 && t[sexism] == 0 {
		return harmless, err
	}
	if t[sexism] > t[abusive] {
		t[abusive] = model.Unknown
	}
	return t, err
}

func jigsaw(r record) (targets, error) {
	return shares(r, map[int]string{abusive: "toxic", insult: "insult", obscene: "obscene", threat: "threat", identityHate: "identity_hate"})
}

// shares reads each output from a column that holds a share of the votes.
func shares(r record, columns map[int]string) (t targets, err error) {
	t = says(model.Unknown)
	for output, column := range columns {
		if cell, present := r[column]; !present || cell != "" {
			if t[output], err = strconv.ParseFloat(cell, 64); err != nil {
				return t, fmt.Errorf("column %s needs a number", column)
			}
		}
	}
	return t, nil
}

// read gives the rows that say something about any output.
func (s source) read(data string) ([]row, error) {
	var rows []row
	for _, file := range s.files {
		path := filepath.Join(data, file+".csv.gz")
		records, err := readRecords(path)
		if err != nil {
			return nil, err
		}
		for i, r := range records {
			t, err := s.label(r)
			if err != nil {
				return nil, fmt.Errorf("%s, row %d: %w", path, i+1, err)
			}
			if t.saysAnything() {
				// Only Uli has this mark, so a model would learn it as a sign of abuse.
				text := strings.ReplaceAll(r["text"], "<handle replaced>", " ")
				rows = append(rows, row{text, s.Language, t, s.weight})
			}
		}
	}
	return rows, nil
}
