package report

import (
	"context"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/lab/plot"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/workflow/audit"
)

func (b *builder) audit(context.Context) error {
	if b.Evaluation == nil || b.Evaluation.Audit == nil {
		return nil
	}
	b.section("audit", "Audit")
	a := b.Evaluation.Audit
	survival := plot.Bars{X: plot.Axis{Label: "Share still flagged", To: 1, Percent: true}, Series: make([]plot.Series, 1)}
	survivalTable := Table{Name: "audit-disguises", Title: "The disguises as a table", Caption: "A row counts only if the disguise alters it.",
		Header: []string{"disguise or change", "rightly flagged", "still flagged", "share", "95% interval"}}
	for _, line := range a.Survival {
		survival.Rows, survival.Series[0].Bars = append(survival.Rows, line.Name), append(survival.Series[0].Bars, auditBar(line))
		survivalTable.Rows = append(survivalTable.Rows, auditCells(line))
	}
	mentions := plot.Bars{X: plot.Axis{Label: "Share wrongly flagged", Percent: true}, Series: []plot.Series{{Name: "naming a group"}, {Name: "with a neutral subject"}}}
	mentionTable := Table{Name: "audit-groups", Title: "The false alarms as a table, with each group", Caption: "The sentences are made from templates, and are not from the data.",
		Header: []string{"harmless, naming a group", "sentences", "flagged", "share", "95% interval", "neutral subject"}}
	for _, c := range slices.Concat([]audit.Comparison{a.Mentions.All}, a.Mentions.Kinds, a.Mentions.Languages) {
		if c.Rows > 0 {
			mentions.Rows = append(mentions.Rows, c.Name)
			mentions.Series[0].Bars, mentions.Series[1].Bars = append(mentions.Series[0].Bars, auditBar(c.Line)), append(mentions.Series[1].Bars, auditBar(c.Control))
			mentionTable.Rows = append(mentionTable.Rows, append(auditCells(c.Line), c.Control.Share.Percent()))
		}
	}
	for _, group := range a.Mentions.Groups {
		mentionTable.Rows = append(mentionTable.Rows, append(auditCells(group), a.Mentions.All.Control.Share.Percent()))
	}
	if len(survival.Rows) > 0 {
		b.plot(survivalTable.Name, "Flags that survive a disguise", "Comments that were rightly flagged are respelt or put in another script, and scored again. "+
			"A short bar is an easy way past the model.", survival)
	}
	if len(mentions.Rows) > 0 {
		b.plot(mentionTable.Name, "False alarms on harmless sentences", "Each sentence names a religion, caste, region or gender. "+
			"Where the first bar is clearly longer than the second, the name alone raises flags."+worstGroups(a.Mentions), mentions)
	}
	if len(a.Notes) > 0 {
		b.add(block{List: a.Notes})
	}
	for _, t := range []Table{survivalTable, mentionTable} {
		if len(t.Rows) > 0 {
			b.foldedTable(t)
		}
	}
	return nil
}

func worstGroups(m audit.Mentions) string {
	var worst []string
	for _, group := range first(m.Groups, 3) {
		if group.Share > m.All.Control.Share {
			worst = append(worst, group.Name+" ("+group.Share.Percent()+")")
		}
	}
	return choose(worst == nil, "", " Most often flagged: "+strings.Join(worst, ", ")+".")
}

func auditBar(l audit.Line) plot.Bar {
	b := bar(l.Share, l.Interval)
	b.Text = l.Share.Percent()
	return b
}

func auditCells(l audit.Line) []string {
	return []string{l.Name, dataset.Thousands(l.Rows), dataset.Thousands(l.Flagged), l.Share.Percent(), l.Interval[0].Percent() + " to " + l.Interval[1].Percent()}
}
