package kafka

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"
)

// PasswordVariable is the environment variable that holds the SASL password, unless a file does.
const PasswordVariable = "TAMEEZ_KAFKA_PASSWORD"

// The SASL mechanisms.
const (
	Plain    = "plain"
	Scram256 = "scram-sha-256"
	Scram512 = "scram-sha-512"
)

// Security says how a worker and its brokers know each other.
type Security struct {
	// TLS is implied by any of the PEM files. Without a CA, the system's are trusted.
	TLS                       bool
	CAFile, CertFile, KeyFile string

	Mechanism, User, PasswordFile string
	// ClearPassword allows Plain without TLS.
	ClearPassword bool
}

func (s Security) encrypted() bool { return s.TLS || s.CAFile != "" || s.CertFile != "" }

func (s Security) validate() error {
	switch {
	case (s.CertFile == "") != (s.KeyFile == ""):
		return errors.New("--tls-cert and --tls-key go together")
	case s.Mechanism == "" && s.User+s.PasswordFile != "":
		return fmt.Errorf("a user and password need --sasl %s, %s or %s", Plain, Scram256, Scram512)
	case s.Mechanism != "" && s.User == "":
		return errors.New("--sasl needs --sasl-user")
	case s.Mechanism == Plain && !s.encrypted() && !s.ClearPassword:
		return errors.New("--sasl plain would send the password in the clear: add --tls, or --allow-clear-password on a network that you trust")
	}
	return nil
}

func (s Security) credentials() (options []kgo.Opt, err error) {
	if s.encrypted() {
		config, err := s.tlsConfig()
		if err != nil {
			return nil, err
		}
		options = append(options, kgo.DialTLSConfig(config))
	}
	if s.Mechanism != "" {
		mechanism, err := s.login()
		if err != nil {
			return nil, err
		}
		options = append(options, kgo.SASL(mechanism))
	}
	return options, nil
}

func (s Security) tlsConfig() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if s.CAFile != "" {
		pem, err := os.ReadFile(s.CAFile)
		if err != nil {
			return nil, fmt.Errorf("--tls-ca: %w", err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("--tls-ca: %s holds no PEM certificate; export a Java trust store with \"keytool -exportcert -rfc\"", s.CAFile)
		}
	}
	if s.CertFile != "" {
		pair, err := tls.LoadX509KeyPair(s.CertFile, s.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("--tls-cert and --tls-key must be a PEM certificate and its unencrypted key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

func (s Security) login() (sasl.Mechanism, error) {
	password := os.Getenv(PasswordVariable)
	if s.PasswordFile != "" {
		data, err := os.ReadFile(s.PasswordFile)
		if err != nil { // the name is left out, in case the password itself was given
			return nil, fmt.Errorf("cannot read the file of --sasl-password-file: %w", cmp.Or(errors.Unwrap(err), err))
		}
		password = strings.TrimRight(string(data), "\r\n")
	}
	switch {
	case password == "":
		return nil, fmt.Errorf("--sasl needs a password, in %s or in the file of --sasl-password-file", PasswordVariable)
	case s.Mechanism == Plain:
		return plain.Auth{User: s.User, Pass: password}.AsMechanism(), nil
	case s.Mechanism == Scram256:
		return scram.Auth{User: s.User, Pass: password}.AsSha256Mechanism(), nil
	}
	return scram.Auth{User: s.User, Pass: password}.AsSha512Mechanism(), nil
}
