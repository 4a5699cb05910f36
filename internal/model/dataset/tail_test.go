package dataset

import (
	"fmt"
	"strings"
	"testing"
)

func generated(rows int, cell func(i int) string) Table {
	t := Table{Name: "rows.csv", LabelColumns: []string{"rating"}}
	for i := range rows {
		t.Rows = append(t.Rows, Row{Labels: []string{cell(i)}})
	}
	return t
}

func TestAColumnOfAmountsIsRefused(t *testing.T) {
	for _, step := range []float64{0.013, 0.1} { // every value rare, and every value common
		task, _, err := Infer(generated(300, func(i int) string { return fmt.Sprintf("%.3f", step*float64(i%int(5/step))) }), Choices{})
		if err == nil || !strings.Contains(err.Error(), "holds amounts") {
			t.Errorf("steps of %v gave %v, %v", step, task, err)
		}
	}
}

func TestALongTailOfClassesIsNotSetAside(t *testing.T) {
	task, _, err := Infer(generated(200, func(i int) string {
		if i < 160 {
			return []string{"news", "sport"}[i%2]
		}
		return fmt.Sprint("topic ", i/2)
	}), Choices{})
	if err != nil || len(task.Labels) != 22 {
		t.Errorf("got %d classes, %v", len(task.Labels), err)
	}
}
