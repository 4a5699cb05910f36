package api

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/serve/roster"
)

// Call is one request and its answer. It is reused, so nothing of it may be kept.
type Call struct {
	Request *http.Request
	Body    []byte
	Models  roster.Lineup
	Limits  *Limits

	// Out is the answer, which is JSON with the status 200 unless these say otherwise.
	Out    []byte
	Status int
	Header http.Header

	budget *Budget
	held   int
}

// Budget is the memory of all the requests that are being served.
type Budget struct {
	Limits Limits
	held   atomic.Int64
	calls  sync.Pool
}

// Held is the bytes in use.
func (b *Budget) Held() int64 { return b.held.Load() }

// Begin starts a call, which must be ended.
func (b *Budget) Begin(r *http.Request, header http.Header, models roster.Lineup) *Call {
	c, ok := b.calls.Get().(*Call)
	if !ok {
		c = &Call{}
	}
	*c = Call{Request: r, Body: c.Body[:0], Models: models, Limits: &b.Limits, Out: c.Out[:0], Status: http.StatusOK, Header: header, budget: b}
	return c
}

// End gives back the call's memory.
func (c *Call) End() {
	const worthKeeping = 64 << 10
	b := c.budget
	if b.held.Add(-int64(c.held)); cap(c.Body)+cap(c.Out) <= worthKeeping {
		*c = Call{Body: c.Body, Out: c.Out}
		b.calls.Put(c)
	}
}

// Hold counts more bytes as the call's until it ends, or gives Busy. A call that is alone is never refused.
func (c *Call) Hold(bytes int) error {
	if all := c.budget.held.Add(int64(bytes)); all > int64(max(c.Limits.MemoryBytes, c.held+bytes)) {
		c.budget.held.Add(-int64(bytes))
		return Busy
	}
	c.held += bytes
	return nil
}

// ReadBody fills Body. Memory is held as the bytes arrive, so that a promise of many costs nothing.
func (c *Call) ReadBody() (err error) {
	if c.Request.ContentLength > int64(c.Limits.BodyBytes) {
		return TooLarge("the body", c.Limits.BodyBytes, "bytes")
	}
	if c.Body, err = c.read(c.Body, c.Request.Body, "the body", c.Limits.BodyBytes); err != nil {
		return err
	}
	switch strings.ToLower(c.Request.Header.Get("Content-Encoding")) {
	case "", "identity":
		return nil
	case "gzip": // as Google's client for Java sends it
		return c.Gunzip(c.Limits.BodyBytes)
	}
	return &Problem{Status: http.StatusUnsupportedMediaType, Code: "invalid_request", Message: "the only Content-Encoding that is read is gzip"}
}

// Gunzip unpacks Body, to at most limit bytes.
func (c *Call) Gunzip(limit int) error {
	unpacked, err := gzip.NewReader(bytes.NewReader(c.Body))
	if err != nil {
		return Invalid("the body is not gzip")
	}
	c.Body, err = c.read(nil, unpacked, "the unpacked body", limit)
	return err
}

func (c *Call) read(dst []byte, from io.Reader, what string, limit int) ([]byte, error) {
	const firstRead, copies = 2 << 10, 2 // what is decoded from a body is another copy of it
	for room := 0; ; {
		if len(dst) == room {
			more := min(max(room, firstRead), limit+1-room)
			if err := c.Hold(copies * more); err != nil {
				return nil, err
			}
			dst, room = slices.Grow(dst, more), room+more
		}
		n, err := from.Read(dst[len(dst):room])
		switch dst = dst[:len(dst)+n]; {
		case len(dst) > limit:
			return nil, TooLarge(what, limit, "bytes")
		case err == nil:
		case errors.Is(err, io.EOF):
			return dst, nil
		case errors.Is(err, os.ErrDeadlineExceeded):
			return nil, &Problem{Status: http.StatusRequestTimeout, Code: "timeout", Message: "the request took too long to arrive"}
		default:
			return nil, Invalid(what + " is cut short or damaged")
		}
	}
}

// Judge has a model score comments that are within the limits. A message calls each one a noun.
func (c *Call) Judge(m *roster.Live, comments []model.Comment, noun string) ([]roster.Verdict, error) {
	const longBody = 8 << 10
	const perComment, perScore = 256, 32 // its structures, and its share of the answer
	for i := range comments {
		if max(len(comments[i].Text), len(comments[i].Context)) > c.Limits.CommentBytes {
			return nil, TooLarge(fmt.Sprintf("%s %d", noun, i+1), c.Limits.CommentBytes, "bytes")
		}
		if comments[i].Meta == nil {
			continue
		}
		if err := m.Model.CheckMeta(comments[i]); err != nil {
			return nil, Invalid(fmt.Sprintf("%s %d: %v", noun, i+1, err))
		}
	}
	if err := c.Hold(len(comments) * (perComment + perScore*len(m.Signals.All))); err != nil {
		return nil, err
	}
	// Long work lets the requests behind it be read first. Otherwise a backlog would wait unseen, and never be refused.
	if len(c.Body) > longBody {
		runtime.Gosched()
	}
	return m.Judge(c.Request.Context(), comments)
}
