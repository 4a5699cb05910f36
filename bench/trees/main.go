// Trees fits and times boosted trees for bench/peers/trees.py, and prints its figures as JSON.
//
//	trees ROWS.safetensors SETTINGS THREADS
//
// The file holds fit.x, fit.y, val.x and val.y, and SETTINGS is a recipe's gbdt section in JSON.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"log"
	"os"
	"strconv"
	"time"

	"github.com/tameez/tameez/internal/classifier/gbdt"
	"github.com/tameez/tameez/internal/hub/safetensors"
	"github.com/tameez/tameez/internal/model"
)

// figures are in seconds. Scoring takes all of val on one thread, in one call or in one a row.
type figures struct {
	Training float64   `json:"training"`
	Together float64   `json:"together"`
	Singly   float64   `json:"singly"`
	Logits   []float64 `json:"logits"`
}

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: trees ROWS.safetensors SETTINGS THREADS")
	}
	if err := run(os.Args[1], os.Args[2], os.Args[3]); err != nil {
		log.Fatal(err)
	}
}

func run(path, settings, threads string) error {
	var s gbdt.Settings
	cores, badCores := strconv.Atoi(threads)
	fit, val, badRows := readRows(path)
	if err := errors.Join(json.Unmarshal([]byte(settings), &s), badCores, badRows); err != nil {
		return err
	}
	task := model.Task{Kind: model.ManyClasses, Labels: make([]string, fit.Targets.Columns)}
	if fit.Targets.Columns == 1 {
		task = model.Task{Kind: model.TwoClasses, Labels: []string{"yes", "no"}}
	}
	began := time.Now()
	forest, _, err := gbdt.Fit(context.Background(), model.Job{Task: task, Seed: 1, Threads: cores}, s, nil, fit, val)
	if err != nil {
		return err
	}
	f, logits := figures{Training: time.Since(began).Seconds()}, model.NewMatrix(val.X.Rows(), val.Targets.Columns)
	began = time.Now()
	forest.Logits(val.X, logits)
	f.Together, began = time.Since(began).Seconds(), time.Now()
	for row := range val.X.Rows() {
		forest.Logits(model.Vectors{Width: val.X.Width, Data: val.X.Row(row)}, model.Matrix{Columns: logits.Columns, Data: logits.Row(row)})
	}
	f.Singly, f.Logits = time.Since(began).Seconds(), logits.Data
	return json.NewEncoder(os.Stdout).Encode(f)
}

func readRows(path string) (fit, val gbdt.Data, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return fit, val, err
	}
	file, err := safetensors.Parse(data)
	if err != nil {
		return fit, val, err
	}
	tensors, err := file.List()
	if err != nil {
		return fit, val, err
	}
	parts := map[string]model.Vectors{}
	for _, t := range tensors {
		values, err := safetensors.Take[float32](file, t.Name, safetensors.AnySize, safetensors.AnySize)
		if err != nil {
			return fit, val, err
		}
		parts[t.Name] = model.Vectors{Width: t.Shape[1], Data: values}
	}
	return join(parts["fit.x"], parts["fit.y"]), join(parts["val.x"], parts["val.y"]), nil
}

func join(x, y model.Vectors) gbdt.Data {
	targets := model.NewMatrix(y.Rows(), y.Width)
	for i, target := range y.Data {
		targets.Data[i] = float64(target)
	}
	return gbdt.Data{X: x, Examples: model.Examples{Targets: targets}}
}
