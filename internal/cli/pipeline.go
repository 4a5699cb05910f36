package cli

import (
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"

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

func (b *batch) recycle() {
	b.rows, b.comments, b.size = b.rows[:0], b.comments[:0], 0
	batches.Put(b)
}

// readAhead is how many batches may wait for a costly model. It is enough to tell how much of a
// file is left, and to join the rows that a pipe gave one by one.
const readAhead = 64

// flow is the rows of one input on their way to the output.
type flow struct {
	*app
	*printer
	reader *table.Reader
	out    io.Writer
	// read and written count rows.
	read    atomic.Int64
	written int
}

// stream prints every row in order, on all cores, holding only a few batches at a time.
func (a *app) stream(ctx context.Context, r *table.Reader, p *printer, out io.Writer) error {
	keepHeapTight()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if _, err := out.Write(p.header); err != nil {
		return err
	}
	f := &flow{app: a, printer: p, reader: r, out: out}
	if p.Cost() == model.Negligible {
		return f.sideBySide(ctx)
	}
	return f.inSteps(ctx)
}

// sideBySide gives each core whole batches.
func (f *flow) sideBySide(ctx context.Context) error {
	work := make(chan *batch, 2*f.threads)
	for range f.threads {
		go func() {
			for b := range work {
				var err error
				b.out, err = f.print(ctx, b.out[:0], b.rows, b.comments, 1)
				b.done <- err
			}
		}()
	}
	return f.each(ctx, make(chan *batch, 2*f.threads), work, func(b *batch) error {
		if err := <-b.done; err != nil {
			return err
		}
		return f.write(b.out, len(b.rows))
	})
}

// inSteps gives all the cores a few rows at a time, so that output keeps moving.
func (f *flow) inSteps(ctx context.Context) error {
	waiting := make(chan *batch, readAhead)
	return f.each(ctx, waiting, nil, func(b *batch) (err error) {
		for len(waiting) > 0 && len(b.rows) < batchRows && b.size < batchBytes {
			next := <-waiting
			b.rows, b.comments, b.size = append(b.rows, next.rows...), append(b.comments, next.comments...), b.size+next.size
			next.recycle()
		}
		for from, to := 0, 0; from < len(b.rows) && err == nil; from = to {
			to += f.Cost().Step(b.comments[from:])
			if b.out, err = f.print(ctx, b.out[:0], b.rows[from:to], b.comments[from:to], f.threads); err == nil {
				err = f.write(b.out, to-from)
			}
		}
		return err
	})
}

// each reads batches into inOrder, and into work unless that is nil, and has finish take them in turn.
func (f *flow) each(ctx context.Context, inOrder, work chan *batch, finish func(*batch) error) error {
	var readErr error
	go func() {
		defer close(inOrder)
		if work != nil {
			defer close(work)
		}
		readErr = readBatches(ctx, f.reader, func(b *batch) {
			f.read.Add(int64(len(b.rows)))
			select {
			case inOrder <- b:
				if work != nil {
					work <- b
				}
			case <-ctx.Done():
			}
		})
	}()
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
		if err := finish(b); err != nil {
			return err
		}
		b.recycle()
	}
}

func (f *flow) write(lines []byte, rows int) error {
	if _, err := f.out.Write(lines); err != nil {
		return err
	}
	f.written += rows
	_, onScreen := f.out.(screen.Writer) // a bar would tangle with the rows
	if done, total := f.reader.Progress(); !onScreen && total > 0 {
		f.progressShare("reading", float64(done)/float64(total)*float64(f.written)/float64(f.read.Load()))
	}
	return nil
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
