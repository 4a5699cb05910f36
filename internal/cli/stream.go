package cli

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/screen"
	"github.com/tameez/tameez/internal/table"
)

// A batch is sent on once it holds this many rows or bytes, or when the input pauses.
const batchRows, batchBytes = 1024, 256 << 10

// batch is some rows on their way from the reader, through a worker, to the output.
type batch struct {
	rows     []table.Row
	comments []model.Comment
	size     int
	out      []byte
	// done receives once, when out is ready or has failed.
	done chan error
}

var batches = sync.Pool{New: func() any { return &batch{done: make(chan error, 1)} }}

// stream prints every row in order, on all cores, holding only a few batches at a time.
func (a *app) stream(ctx context.Context, r *table.Reader, p *printer, out io.Writer) error {
	keepHeapTight()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	work, inOrder := make(chan *batch, 2*a.threads), make(chan *batch, 2*a.threads)
	var readErr error
	go func() {
		defer close(work)
		defer close(inOrder)
		readErr = readBatches(ctx, r, func(b *batch) {
			select {
			case inOrder <- b:
				work <- b
			case <-ctx.Done():
			}
		})
	}()
	for range a.threads {
		go func() {
			for b := range work {
				b.done <- p.print(ctx, b)
			}
		}()
	}

	_, onScreen := out.(screen.Writer)
	if _, err := out.Write(p.header); err != nil {
		return err
	}
	for {
		var b *batch
		select {
		case b = <-inOrder:
		case <-ctx.Done(): // the reader may be waiting on a named pipe
			return ctx.Err()
		}
		if b == nil {
			return readErr
		}
		if err := <-b.done; err != nil {
			return err
		}
		if _, err := out.Write(b.out); err != nil {
			return err
		}
		b.rows, b.comments, b.size = b.rows[:0], b.comments[:0], 0
		batches.Put(b)
		if done, total := r.Progress(); !onScreen { // a bar would tangle with the rows
			a.progress("reading", int(done>>10), int(total>>10))
		}
	}
}

func readBatches(ctx context.Context, r *table.Reader, send func(*batch)) error {
	layout, b := r.Layout(), batches.Get().(*batch)
	flush := func() {
		if len(b.rows) > 0 {
			send(b)
			b = batches.Get().(*batch)
		}
	}
	r.OnWait(flush)
	defer flush()
	for {
		row, err := r.Read()
		if errors.Is(err, io.EOF) {
			return ctx.Err()
		} else if err != nil {
			return err
		}
		b.rows, b.comments = append(b.rows, row), append(b.comments, layout.Comment(row))
		for _, cell := range row.Cells {
			b.size += len(cell) + 16
		}
		if len(b.rows) == batchRows || b.size >= batchBytes {
			if flush(); ctx.Err() != nil {
				return ctx.Err()
			}
		}
	}
}
