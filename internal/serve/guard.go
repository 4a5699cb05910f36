package serve

import (
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/serve/api"
)

var (
	errKey = &api.Problem{Status: http.StatusUnauthorized, Code: "invalid_api_key",
		Message: "the API key is missing or wrong: send it as Authorization: Bearer KEY, as X-Goog-Api-Key or X-Api-Key, or as ?key=KEY"}
	errHost = &api.Problem{Status: http.StatusForbidden, Code: "unknown_host",
		Message: "a server without keys answers only to localhost and to addresses: start it with --allow-host NAME, or with a key"}
	errCrossSite = &api.Problem{Status: http.StatusForbidden, Code: "cross_site",
		Message: "a server without keys does not answer the pages of other sites: start it with a key"}
)

// guard says why a request may not have a route.
func (s *Server) guard(c *api.Call, route *route) error {
	r, keys, access := c.Request, *s.keys.Load(), route.Access
	switch {
	case access == api.Probe:
	case keys != nil:
		if access == api.Guarded && !keys.admit(r) && (route.Inner == nil || !keys.admit(route.Inner(r))) {
			c.Header.Set("WWW-Authenticate", `Bearer realm="tameez"`)
			return errKey
		}
	case !s.answersTo(r.Host):
		return errHost
	case access == api.Guarded && s.isCrossSite(r):
		return errCrossSite
	}
	return nil
}

// answersTo refuses a name that another site could have pointed at this machine.
func (s *Server) answersTo(hostAndPort string) bool {
	host := strings.TrimSuffix((&url.URL{Host: hostAndPort}).Hostname(), ".")
	if host == "" || strings.EqualFold(host, "localhost") ||
		slices.ContainsFunc(s.settings.Hosts, func(allowed string) bool { return strings.EqualFold(host, allowed) }) {
		return true
	}
	_, err := netip.ParseAddr(host)
	return err == nil
}

func (s *Server) isCrossSite(r *http.Request) bool {
	if r.Method != http.MethodPost { // the check passes every request that only reads
		r = &http.Request{Method: http.MethodPost, URL: r.URL, Host: r.Host, Header: r.Header}
	}
	return s.sameSite.Check(r) != nil
}

// allowPages lets any site's page call a server that has keys, as the hosted APIs do: no cookie stands in for one.
// It reports whether the request only asked for that leave.
func (s *Server) allowPages(c *api.Call) (answered bool) {
	if *s.keys.Load() == nil || c.Request.Header["Origin"] == nil {
		return false
	}
	c.Header.Set("Access-Control-Allow-Origin", "*")
	c.Header.Set("Access-Control-Expose-Headers", "Retry-After")
	if c.Request.Method != http.MethodOptions {
		return false
	}
	c.Header.Set("Access-Control-Allow-Headers", c.Request.Header.Get("Access-Control-Request-Headers"))
	c.Header.Set("Access-Control-Max-Age", "7200")
	c.Status = http.StatusNoContent
	return true
}
