// Tsne maps vectors for bench/peers/maps.py, and prints the points and the time taken as JSON.
//
//	tsne VECTORS.safetensors THREADS
//
// The file holds one matrix, x.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"log"
	"os"
	"strconv"
	"time"

	"github.com/tameez/tameez/internal/hub/safetensors"
	"github.com/tameez/tameez/internal/lab/atlas/tsne"
	"github.com/tameez/tameez/internal/model"
)

type drawn struct {
	Seconds float64      `json:"seconds"`
	Points  [][2]float64 `json:"points"`
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: tsne VECTORS.safetensors THREADS")
	}
	if err := run(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func run(path, threads string) error {
	cores, badCores := strconv.Atoi(threads)
	x, badVectors := readVectors(path)
	if err := errors.Join(badCores, badVectors); err != nil {
		return err
	}
	began := time.Now()
	points, err := tsne.Embed(context.Background(), x, cores)
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(drawn{time.Since(began).Seconds(), points})
}

func readVectors(path string) (x model.Vectors, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return x, err
	}
	file, err := safetensors.Parse(data)
	if err != nil {
		return x, err
	}
	tensors, err := file.List()
	if err != nil {
		return x, err
	}
	if x.Data, err = safetensors.Take[float32](file, "x", safetensors.AnySize, safetensors.AnySize); err == nil {
		x.Width = tensors[0].Shape[1]
	}
	return x, err
}
