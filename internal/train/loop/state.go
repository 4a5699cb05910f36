package loop

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/tameez/tameez/internal/engine/cpu"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/safefile"
)

// state is how far a run has come. In its file it is a line of JSON, before the trainer's own state.
type state struct {
	Facts []Fact
	Step  int
	// Done is the share of the run that is done, by steps or by the clock.
	Done  float64
	Spent time.Duration
	// Hurried says that the clock has had a say in the rate.
	Hurried bool
	// Ended says why there are no more steps.
	Ended string

	// Checked, Gained and LastCut are the steps of the last check, gain and cut of the rate.
	Checked, Gained, LastCut int
	// Cut is the share of the rate that plateaus have left.
	Cut, LastRate float64
	// LossSum covers the steps since the last check.
	LossSum float64
	// Collapses counts the collapsed checks in a row.
	Collapses int
	Best      Marks
	History   []model.Trial
}

const stateFile, bestPrefix = "state", "best-"

// trainerState is the rest of a state's file.
type trainerState struct {
	*bufio.Reader
	io.Closer
}

func (f *Folder) readState() (s state, rest trainerState, err error) {
	file, err := os.Open(f.file(f.stage + stateFile))
	if err != nil {
		return s, rest, err
	}
	rest = trainerState{bufio.NewReader(file), file}
	line, err := rest.ReadBytes('\n')
	if err != nil || json.Unmarshal(line, &s) != nil {
		file.Close()
		return s, rest, errors.New("its state is damaged")
	}
	return s, rest, nil
}

// resume replaces a new state with the saved one, if the folder was opened to resume.
func (f *Folder) resume(fresh *state) (io.ReadCloser, error) {
	if !f.resumes {
		return io.NopCloser(nil), nil
	}
	saved, rest, err := f.readState()
	if errors.Is(err, fs.ErrNotExist) { // the break came at another stage
		return io.NopCloser(nil), nil
	} else if err != nil {
		return nil, f.explain(err)
	}
	if names := changedFacts(saved.Facts, fresh.Facts); names != nil {
		rest.Close()
		return nil, fmt.Errorf("the run in %s was started with a different %s: repeat its command with --resume, or remove that folder to start afresh", f.dir, strings.Join(names, ", "))
	}
	*fresh, f.savedBest = saved, saved.Best.Steps
	return rest, nil
}

// save writes a state, with a trainer's unless that is nil.
func (f *Folder) save(s *state, trainer *cpu.Trainer) error {
	if f.temporary {
		return nil
	}
	err := f.write(f.stage+stateFile, func(w io.Writer) error {
		if err := json.NewEncoder(w).Encode(s); err != nil || trainer == nil {
			return err
		}
		return trainer.Save(w, true)
	})
	if err == nil {
		f.savedBest = s.Best.Steps
		f.dropOldBest(f.savedBest)
	}
	return err
}

func (f *Folder) bestFile(step int) string { return f.stage + bestPrefix + strconv.Itoa(step) }

func (f *Folder) saveBest(step int, trainer *cpu.Trainer) error {
	err := f.write(f.bestFile(step), func(w io.Writer) error { return trainer.Save(w, false) })
	if err == nil {
		f.dropOldBest(step)
	}
	return err
}

// dropOldBest spares the best weights of now, and those that the saved state goes back to.
func (f *Folder) dropOldBest(now int) {
	f.remove(func(name string) bool {
		return isState(name) && strings.HasPrefix(name, f.stage+bestPrefix) && name != f.bestFile(now) && name != f.bestFile(f.savedBest)
	})
}

func (f *Folder) loadBest(step int, trainer *cpu.Trainer) error {
	file, err := os.Open(f.file(f.bestFile(step)))
	if err != nil {
		return f.explain(err)
	}
	defer file.Close()
	return f.explain(trainer.Load(file))
}

func (f *Folder) write(name string, write func(io.Writer) error) error {
	file, err := safefile.Create(f.file(name))
	if err != nil {
		return err
	}
	defer file.Discard()
	if err := write(file); err != nil {
		return err
	}
	return file.Commit()
}

func (f *Folder) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the run in %s cannot go on (%w): remove that folder to start afresh", f.dir, err)
}
