package cli

import (
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/screen"
	"github.com/tameez/tameez/internal/workflow"
)

// quietStart is how long a run goes without a bar, so that quick ones do not flicker.
const quietStart = 200 * time.Millisecond

// console is standard error: remarks and, on a terminal, one progress bar.
type console struct {
	out      io.Writer
	showBars bool
	began    time.Time

	mu    sync.Mutex
	bars  *mpb.Progress
	bar   *mpb.Bar
	stage string
	// status is shown after a training run's bar, and lastLine is when it was printed in place of one.
	status   atomic.Value
	lastLine time.Time
}

// newConsole shows no bar beside a pipe, whose reader may be writing to the same terminal.
func newConsole(stdout, stderr *os.File) *console {
	info, err := stdout.Stat()
	piped := err == nil && info.Mode()&os.ModeNamedPipe != 0
	return &console{out: stderr, showBars: isTerminal(stderr) && !piped, began: time.Now()}
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// elapsed is the time since the command began.
func (c *console) elapsed() string {
	if since := time.Since(c.began); since >= time.Minute {
		return since.Round(time.Second).String()
	}
	return fmt.Sprintf("%.1f s", time.Since(c.began).Seconds())
}

// note prints one line.
func (c *console) note(line string) {
	c.stopBar()
	fmt.Fprintln(c.out, screen.Safe(line))
}

func (c *console) warn(lines ...string) {
	for _, line := range lines {
		c.note("warning: " + line)
	}
}

func (c *console) voice() workflow.Voice {
	return workflow.Voice{Note: c.note, Warn: func(line string) { c.warn(line) }, Progress: c.progress, Pulse: c.pulse, Download: c.download}
}

// progress shows how far a stage has come.
func (c *console) progress(stage string, done, total int) {
	c.show(stage, done, total, func() []mpb.BarOption {
		return []mpb.BarOption{mpb.AppendDecorators(decor.Percentage(decor.WCSyncSpaceR), decor.AverageETA(decor.ET_STYLE_GO))}
	})
}

// pulse shows how training stands: on a bar or, for a log, in a line now and then.
func (c *console) pulse(p model.Pulse) {
	const steps, firstLine, betweenLines = 10_000, 10 * time.Second, time.Minute
	status := fmt.Sprintf("epoch %.2f, loss %.3f, %s tokens/s, %s left", p.Epoch, p.Loss, dataset.Thousands(int(p.TokensPerSecond)), p.Left.Round(time.Second))
	if c.lastLine.IsZero() {
		c.lastLine = time.Now().Add(firstLine - betweenLines)
	}
	if !c.showBars && time.Since(c.lastLine) >= betweenLines {
		c.lastLine = time.Now()
		c.note(fmt.Sprintf("training %.0f%%: %s", 100*p.Done, status))
	}
	c.status.Store(status)
	c.show("training", int(p.Done*steps), steps, func() []mpb.BarOption { // narrow, so that the line fits 80 columns
		return []mpb.BarOption{mpb.BarWidth(12), mpb.AppendDecorators(decor.Any(func(decor.Statistics) string { return c.status.Load().(string) }))}
	})
}

// show moves a stage's bar. It asks for the bar's looks when the stage is new.
func (c *console) show(stage string, done, total int, looks func() []mpb.BarOption) {
	if !c.showBars || total <= 0 || time.Since(c.began) < quietStart {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if stage != c.stage {
		c.clear()
		c.stage, c.bars = stage, mpb.New(mpb.WithOutput(c.out), mpb.WithWidth(40))
		c.bar = c.bars.AddBar(int64(total), append(looks(), mpb.BarRemoveOnComplete(), mpb.PrependDecorators(decor.Name(stage)))...)
	}
	c.bar.SetCurrent(int64(done))
}

// progressShare is progress for a stage that is measured in other things than steps.
func (c *console) progressShare(stage string, share float64) {
	const steps = 10_000
	c.progress(stage, int(share*steps), steps)
}

func (c *console) download(file string, done, total int64) {
	if total > 0 {
		c.progressShare(fmt.Sprintf("downloading %s (%.1f MB)", screen.Safe(file), float64(total)/1e6), float64(done)/float64(total))
	}
}

func (c *console) stopBar() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.clear()
}

func (c *console) clear() {
	if c.bars != nil {
		c.bar.Abort(true)
		c.bars.Wait()
		c.bars, c.stage = nil, ""
	}
}
