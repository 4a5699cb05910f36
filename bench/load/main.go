// Load sends comments to a server and prints, as JSON, how fast it answered. With -bare it is
// instead the fastest server that net/http allows: one that reads a request and scores nothing.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"github.com/tameez/tameez/internal/table"
)

func main() {
	var l load
	flag.StringVar(&l.addr, "addr", "127.0.0.1:8080", "the server's address")
	flag.IntVar(&l.clients, "clients", 32, "connections, each with one request at a time")
	flag.DurationVar(&l.length, "for", 5*time.Second, "how long to send")
	flag.Float64Var(&l.rate, "rate", 0, "requests a second, timed from when each was due (default as many as are answered)")
	api := flag.String("api", "native", "native, perspective or openai")
	batch := flag.Int("batch", 1, "comments in a native request")
	skip := flag.Int("skip", 0, "start at this comment, so that a run sends what the one before did not")
	bare := flag.Bool("bare", false, "serve at the address")
	flag.Parse()
	if *bare {
		log.Fatal(serveBare(l.addr))
	}
	texts, err := readTexts(flag.Arg(0))
	if err != nil {
		log.Fatal(err)
	}
	for at := *skip; at+*batch <= *skip+len(texts); at += *batch {
		quoted := make([]string, *batch)
		for i := range quoted {
			quoted[i] = texts[(at+i)%len(texts)]
		}
		l.requests = append(l.requests, request(*api, l.addr, strings.Join(quoted, ",")))
	}
	result, err := l.run()
	if err == nil {
		err = json.NewEncoder(os.Stdout).Encode(result)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// readTexts gives a file's comments as JSON strings.
func readTexts(path string) (texts []string, err error) {
	r, err := table.Open(path, table.Options{})
	if err != nil {
		return nil, err
	}
	defer r.Close()
	for {
		row, err := r.Read()
		if errors.Is(err, io.EOF) {
			return texts, nil
		} else if err != nil {
			return nil, err
		}
		texts = append(texts, string(table.AppendJSONString(nil, r.Layout().Comment(row).Text)))
	}
}

func request(api, host, texts string) []byte {
	path, body := "/v1/score", `{"texts":[`+texts+`]}`
	switch api {
	case "perspective":
		path, body = "/v1alpha1/comments:analyze", `{"comment":{"text":`+texts+`},"languages":["en"],"requestedAttributes":{"TOXICITY":{}}}`
	case "openai":
		path, body = "/v1/moderations", `{"input":`+texts+`}`
	}
	return fmt.Appendf(nil, "POST %s HTTP/1.1\r\nHost: %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", path, host, len(body), body)
}

func serveBare(addr string) error {
	debug.SetGCPercent(1000) // or it would collect its tiny heap far more often than a server with a model does
	answer := []byte(`{"model":"0000000000000000","results":[{"label":"clean","scores":{"abusive":0.000000,"clean":1.000000}}]}`)
	kind := []string{"application/json"}
	return http.ListenAndServe(addr, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header()["Content-Type"] = kind
		_, _ = w.Write(answer)
	}))
}
