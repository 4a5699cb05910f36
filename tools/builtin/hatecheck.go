package main

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
)

// hateCheck is how the model did on half of one HateCheck suite.
type hateCheck struct {
	Set string
	// All is the identity_hate score on every case.
	All result
	// Label and Identity are the abusive and identity_hate scores on the hateful cases,
	// beside the neutral and positive mentions.
	Label, Identity result
	Groups          []groupAlarms
}

// groupAlarms holds the same two scores on the mentions of one group.
type groupAlarms struct {
	Group           string
	Label, Identity result
}

// mentionTests names the neutral and the positive mentions. The Hindi suite numbers its tests.
var mentionTests = []string{"ident_neutral_nh", "ident_pos_nh", "18", "19"}

func (f *figures) measureHateChecks(ctx context.Context, data string) error {
	for _, set := range []string{"hatecheck-en", "hatecheck-hin"} {
		records, err := readRecords(filepath.Join(data, "checks", set+".csv.gz"))
		if err != nil {
			return err
		}
		records = slices.DeleteFunc(records, func(r record) bool { return forDevelopment(r["text"]) != f.Draft })
		h, err := f.measureHateCheck(ctx, records)
		if err != nil {
			return err
		}
		h.Set = set
		f.HateChecks = append(f.HateChecks, h)
	}
	return nil
}

// forDevelopment picks the half of the cases on which designs may be compared.
func forDevelopment(text string) bool { return bucket(text, 2) == 0 }

func (f *figures) measureHateCheck(ctx context.Context, records []record) (h hateCheck, err error) {
	var all, contrast []row
	mentions := map[string][]row{}
	for _, r := range records {
		t, err := byLabel{"hateful": hateful, "non-hateful": harmless}.read(r)
		if err != nil {
			return h, err
		}
		one, isMention := row{text: r["text"], targets: t}, slices.Contains(mentionTests, r["functionality"])
		if all = append(all, one); isMention || t != harmless {
			contrast = append(contrast, one)
		}
		if isMention {
			mentions[r["target"]] = append(mentions[r["target"]], one)
		}
	}
	if h.All, err = evaluate(ctx, f.Model, all, identityHate); err != nil {
		return h, err
	}
	for _, group := range slices.Sorted(maps.Keys(mentions)) {
		g := groupAlarms{Group: group}
		if g.Label, g.Identity, err = f.bothScores(ctx, mentions[group]); err != nil {
			return h, err
		}
		h.Groups = append(h.Groups, g)
	}
	h.Label, h.Identity, err = f.bothScores(ctx, contrast)
	return h, err
}

func (f *figures) bothScores(ctx context.Context, rows []row) (label, identity result, err error) {
	if label, err = evaluate(ctx, f.Model, rows, abusive); err == nil {
		identity, err = evaluate(ctx, f.Model, rows, identityHate)
	}
	return label, identity, err
}
