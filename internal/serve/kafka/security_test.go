package kafka

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
)

func file(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(path, content, 0o600))
	return path
}

// selfSigned makes a certificate for loopback that is its own authority, and serves either end.
func selfSigned(t *testing.T) Security {
	public, private, err := ed25519.GenerateKey(nil)
	must(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, IsCA: true, BasicConstraintsValid: true}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	must(t, err)
	certFile := file(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}))
	return Security{CAFile: certFile, CertFile: certFile, KeyFile: file(t, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))}
}

// scoresWith has both the test and a worker connect in one way.
func (c *cluster) scoresWith(s Security) {
	credentials, err := s.credentials()
	must(c, err)
	c.client = c.newClient(credentials...)
	c.admin = kadm.NewClient(c.client)
	c.send(numbered(0, 3, 1)...)
	c.start(builtin(c), Settings{Security: s})
	eventually(c.T, "the results are there", func() bool { return c.size("out") == 3 })
}

func (c *cluster) refuses(s Security, remedy string) {
	c.Helper()
	wantError(c, c.start(builtin(c), Settings{Security: s}).wait(), remedy)
}

func TestTLS(t *testing.T) {
	right, stranger := selfSigned(t), selfSigned(t)
	server, err := right.tlsConfig()
	must(t, err)
	server.ClientCAs, server.ClientAuth = server.RootCAs, tls.RequireAndVerifyClientCert
	c := fakeCluster(t, 1, 1, kfake.TLS(server))
	c.refuses(Security{}, "whether it takes --tls")
	c.refuses(stranger, "--tls-ca")
	c.refuses(Security{CAFile: right.CAFile}, "--tls-cert")
	c.refuses(Security{CAFile: right.KeyFile}, "holds no PEM certificate")
	c.scoresWith(right)
}

func TestSASL(t *testing.T) {
	for _, mechanism := range []string{Plain, Scram256, Scram512} {
		t.Run(mechanism, func(t *testing.T) {
			c := fakeCluster(t, 1, 1, kfake.EnableSASL(), kfake.Superuser(strings.ToUpper(mechanism), "ann", secret))
			login := func(passwordFile string) Security {
				return Security{Mechanism: mechanism, User: "ann", PasswordFile: passwordFile, ClearPassword: mechanism == Plain}
			}
			c.refuses(Security{}, "--sasl")
			c.refuses(login(file(t, []byte(secret+"?"))), "password")
			c.refuses(login(filepath.Join(t.TempDir(), secret)), "cannot read the file")
			c.scoresWith(login(file(t, []byte(secret+"\r\n"))))
		})
	}
}

func TestThePasswordMayBeInTheEnvironment(t *testing.T) {
	t.Setenv(PasswordVariable, secret)
	mechanism, err := Security{Mechanism: Plain, User: "ann"}.login()
	must(t, err)
	if _, sent, _ := mechanism.Authenticate(t.Context(), ""); string(sent) != "\x00ann\x00"+secret {
		t.Errorf("sent %q", sent)
	}
}
