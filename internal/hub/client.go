package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// probeFile is asked for to learn a commit. The hub names the commit even if it lacks the file.
const probeFile = "config.json"

const maxRedirects = 10

// ErrNotCached is the error for what Options.Offline keeps from being downloaded.
var ErrNotCached = errors.New("it is not in the hub's cache")

var (
	errOffline = errors.New("it is not in the cache, and HF_HUB_OFFLINE is set; unset that for one run, or copy a complete cache here")
	errNotAHub = errors.New("the server did not answer with a commit, a hash and a size, as a hub does; check HF_ENDPOINT and any proxy")
)

// client asks the hub about one model.
type client struct {
	settings
	id   string
	note func(string)
}

// blob is a file's contents, named by their SHA-256 or, for a small file, their hash in Git.
type blob struct {
	hash string
	size int64
}

// commit resolves a revision.
func (c *client) commit(ctx context.Context, revision string) (string, error) {
	answer, err := c.head(ctx, revision, probeFile)
	if err != nil {
		return "", err
	}
	if answer.StatusCode >= 400 && errorCode(answer) != "EntryNotFound" {
		return "", c.refusal(answer)
	}
	commit := answer.Header.Get("X-Repo-Commit")
	if !isCommit(commit) || isCommit(revision) && commit != revision {
		return "", errNotAHub
	}
	return commit, nil
}

// blob looks a file up. The error is fs.ErrNotExist if the commit lacks it.
func (c *client) blob(ctx context.Context, commit, name string) (blob, error) {
	answer, err := c.head(ctx, commit, name)
	switch {
	case err != nil:
		return blob{}, err
	case errorCode(answer) == "EntryNotFound":
		return blob{}, fs.ErrNotExist
	case answer.StatusCode == http.StatusNotFound && errorCode(answer) == "":
		// Mirrors give no reason. Believe one only if it has the commit, as the answer is kept for good.
		_, err := c.commit(ctx, commit)
		return blob{}, cmp.Or(err, fs.ErrNotExist)
	case answer.StatusCode >= 400:
		return blob{}, c.refusal(answer)
	}
	header := answer.Header
	hash := strings.Trim(strings.TrimPrefix(cmp.Or(header.Get("X-Linked-Etag"), header.Get("Etag")), "W/"), `"`)
	size, err := strconv.ParseInt(cmp.Or(header.Get("X-Linked-Size"), header.Get("Content-Length")), 10, 64)
	if err != nil || size < 0 || !isHex(hash, 40) && !isHex(hash, 64) || header.Get("X-Repo-Commit") != commit {
		return blob{}, errNotAHub
	}
	return blob{hash, size}, nil
}

func (c *client) head(ctx context.Context, revision, name string) (*http.Response, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, c.lookUpTimeout, fmt.Errorf("no answer in %v (HF_HUB_ETAG_TIMEOUT)", c.lookUpTimeout))
	defer cancel()
	answer, err := c.request(ctx, http.MethodHead, revision, name, 0)
	if err == nil {
		answer.Body.Close()
	}
	return answer, err
}

// request asks for a file, from an offset on.
func (c *client) request(ctx context.Context, method, revision, name string, from int64) (*http.Response, error) {
	if c.offline != nil {
		return nil, c.offline
	}
	file := strings.ReplaceAll(url.PathEscape(name), "%2F", "/")
	request, err := http.NewRequestWithContext(ctx, method, fmt.Sprintf("%s/%s/resolve/%s/%s", c.endpoint, c.id, url.PathEscape(revision), file), nil)
	if err != nil {
		return nil, c.unreachable(ctx, err)
	}
	request.Header.Set("User-Agent", "tameez")
	request.Header.Set("Accept-Encoding", "identity") // so that sizes and offsets are the file's own
	if from > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", from))
	}
	if token := c.token(); token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	answer, err := (&http.Client{CheckRedirect: c.redirect}).Do(request)
	if err != nil {
		return nil, c.unreachable(ctx, err)
	}
	return answer, nil
}

// redirect keeps the token at the hub. Left alone, net/http passes it on to other ports, schemes and subdomains.
func (c *client) redirect(next *http.Request, earlier []*http.Request) error {
	if next.Method == http.MethodHead && next.Response.Header.Get("X-Linked-Size") != "" {
		return http.ErrUseLastResponse // the hub describes a large file, and points to where it is stored
	}
	if len(earlier) >= maxRedirects {
		return errors.New("too many redirects")
	}
	isElsewhere := func(r *http.Request) bool { return r.URL.Scheme != c.endpoint.Scheme || r.URL.Host != c.endpoint.Host }
	if isElsewhere(next) || slices.ContainsFunc(earlier, isElsewhere) {
		next.Header.Del("Authorization")
	}
	return nil
}

// unreachable describes a failed connection. It leaves out addresses, which may be signed, and
// wraps nothing, so that no cause can pass for a missing file.
func (c *client) unreachable(ctx context.Context, err error) *transient {
	if withAddress, ok := errors.AsType[*url.Error](err); ok {
		err = withAddress.Err
	}
	cause := cmp.Or(context.Cause(ctx), err).Error()
	if token := c.token(); token != "" {
		cause = strings.ReplaceAll(cause, token, "TOKEN") // a broken server may echo it
	}
	return &transient{cause: fmt.Sprintf("the connection to %s failed: %.200s", c.endpoint.Host, cause), remedy: "check the network and run again"}
}

func errorCode(answer *http.Response) string { return answer.Header.Get("X-Error-Code") }

// refusal explains an answer that is an error. The server's own words are never shown.
func (c *client) refusal(answer *http.Response) error {
	status, access := answer.StatusCode, "set HF_TOKEN to a token that may read it"
	if c.isAnonymous {
		access += ", and unset HF_HUB_DISABLE_IMPLICIT_TOKEN"
	} else if c.token() != "" {
		access = "check that your token is valid and may read it"
	}
	switch code := errorCode(answer); {
	case code == "GatedRepo":
		return fmt.Errorf("the model is gated; accept its terms at %s://%s/%s, and %s", c.endpoint.Scheme, c.endpoint.Host, c.id, access)
	case code == "RevisionNotFound":
		return errors.New("the hub has no such revision; name a branch, a tag or a commit of the model after an @")
	case code == "RepoNotFound", status == http.StatusUnauthorized, status == http.StatusNotFound:
		return fmt.Errorf("%s has no such model or revision, or it is private; check the name, or %s", c.endpoint.Host, access)
	case status == http.StatusForbidden:
		return fmt.Errorf("%s refuses access to the model (HTTP 403); check the name and any proxy, or %s", c.endpoint.Host, access)
	case status == http.StatusRequestTimeout, status == http.StatusTooManyRequests, status >= 500:
		seconds, _ := strconv.Atoi(answer.Header.Get("Retry-After")) // without one, the usual pause applies
		return &transient{cause: fmt.Sprintf("%s is busy or down (HTTP %d)", c.endpoint.Host, status), remedy: "run again later", seconds: seconds}
	}
	return fmt.Errorf("%s answered HTTP %d; check HF_ENDPOINT and any proxy", c.endpoint.Host, status)
}
