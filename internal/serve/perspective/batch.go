package perspective

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/serve/api"
)

const (
	batchPath = "batch"
	// headBytes is the most that comes before the body of a part.
	headBytes = 4 << 10
)

func partsOf(r *http.Request, body []byte) *multipart.Reader {
	_, parameters, _ := mime.ParseMediaType(r.Header.Get("Content-Type")) // without a boundary no part is read
	return multipart.NewReader(bytes.NewReader(body), parameters["boundary"])
}

// firstRequest reads no more than it must, so that a caller with no key takes no memory. It leaves the body whole.
func firstRequest(r *http.Request) *http.Request {
	body := bufio.NewReaderSize(r.Body, headBytes)
	start, _ := body.Peek(headBytes) // a short body is all there
	r.Body = io.NopCloser(body)
	part, err := partsOf(r, start).NextRawPart()
	if err != nil {
		return nil
	}
	first, _ := http.ReadRequest(bufio.NewReader(part))
	return first
}

// batch answers a multipart body of requests for the methods, each as if it had come alone.
func batch(server http.Handler, methods []api.Route) func(*api.Call) error {
	return func(c *api.Call) error {
		ids, requests, err := readBatch(c, methods)
		if err != nil {
			return err
		}
		out := bytes.NewBuffer(c.Out)
		parts := multipart.NewWriter(out)
		for i, request := range requests {
			r := &reply{header: http.Header{}}
			server.ServeHTTP(r, request)
			if err := cmp.Or(request.Context().Err(), c.Hold(r.Len())); err != nil {
				return err
			}
			// Writes to memory do not fail.
			part, _ := parts.CreatePart(textproto.MIMEHeader{"Content-Type": {"application/http"}, "Content-ID": {"<response-" + ids[i] + ">"}})
			fmt.Fprintf(part, "HTTP/1.1 %d %s\r\n", r.status, http.StatusText(r.status))
			_ = r.header.Write(part)
			fmt.Fprintf(part, "\r\n%s", r.Bytes())
		}
		err = parts.Close()
		c.Out = out.Bytes()
		c.Header.Set("Content-Type", "multipart/mixed; boundary="+parts.Boundary())
		return err
	}
}

var errBatch = api.Invalid("a batch is multipart/mixed, and each of its parts is an HTTP request for comments:analyze or comments:suggestscore")

func readBatch(c *api.Call, methods []api.Route) (ids []string, requests []*http.Request, err error) {
	for parts := partsOf(c.Request, c.Body); ; {
		part, err := parts.NextRawPart()
		if errors.Is(err, io.EOF) && len(requests) > 0 {
			return ids, requests, nil
		} else if err != nil {
			return nil, nil, errBatch
		} else if len(requests) == c.Limits.Batch {
			return nil, nil, api.TooLarge("the batch", c.Limits.Batch, "requests")
		} else if err := c.Hold(headBytes); err != nil {
			return nil, nil, err
		}
		content, err := io.ReadAll(part)
		if err != nil {
			return nil, nil, errBatch
		}
		whole := bytes.NewReader(content)
		head := bufio.NewReader(io.LimitReader(whole, headBytes))
		r, err := http.ReadRequest(head)
		if err != nil || !slices.ContainsFunc(methods, func(m api.Route) bool { return strings.HasSuffix(r.URL.Path, m.Path) }) {
			return nil, nil, errBatch
		}
		// The body is the rest of the part: its Content-Length may count characters.
		body := content[len(content)-whole.Len()-head.Buffered():]
		r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
		r.URL.Path = r.URL.Path[strings.LastIndex(r.URL.Path, "/"+version):] // less any prefix that a proxy takes off
		r.Host, r.URL.RawQuery = c.Request.Host, r.URL.RawQuery+"&"+c.Request.URL.RawQuery
		for _, name := range []string{"Authorization", "X-Goog-Api-Key", "X-Api-Key"} {
			r.Header[name] = append(r.Header[name], c.Request.Header[name]...)
		}
		ids, requests = append(ids, strings.Trim(part.Header.Get("Content-Id"), "<>")), append(requests, r.WithContext(c.Request.Context()))
	}
}

// reply keeps the answer to one part.
type reply struct {
	bytes.Buffer
	header http.Header
	status int
}

func (r *reply) Header() http.Header    { return r.header }
func (r *reply) WriteHeader(status int) { r.status = status }
