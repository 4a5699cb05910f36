package kafka

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
)

func isAny(err error, kinds ...error) bool {
	for _, kind := range kinds {
		if errors.Is(err, kind) {
			return true
		}
	}
	return false
}

func isA[T error](err error) bool {
	_, ok := errors.AsType[T](err)
	return ok
}

// isSetupFault reports whether an error will last until somebody mends the settings or the cluster.
func isSetupFault(err error) bool {
	return isAny(err, kerr.TopicAuthorizationFailed, kerr.GroupAuthorizationFailed, kerr.SaslAuthenticationFailed,
		kerr.InvalidSessionTimeout, kerr.InconsistentGroupProtocol, kerr.GroupMaxSizeReached, kerr.UnknownTopicID)
}

// isRefusal reports whether a topic has turned records down for what they are, so that others may fare better.
func isRefusal(err error) bool {
	return isAny(err, kerr.MessageTooLarge, kerr.RecordListTooLarge, kerr.InvalidRecord, kerr.InvalidTimestamp)
}

// withRemedy adds what to do about an error of the client, where that is known.
func withRemedy(err error) error {
	var remedy string
	network, _ := errors.AsType[*net.OpError](err)
	switch {
	case errors.Is(err, kerr.SaslAuthenticationFailed):
		remedy = "check --sasl-user, the password and --sasl"
	case isAny(err, kerr.UnsupportedSaslMechanism, kerr.IllegalSaslState):
		remedy = "give --sasl a mechanism that this port takes, or leave it out"
	case isAny(err, kerr.TopicAuthorizationFailed, kerr.GroupAuthorizationFailed, kerr.ClusterAuthorizationFailed):
		remedy = "the user needs Read on --in and on --group, and Write on --out and --dead-letter"
	case errors.Is(err, kerr.InvalidSessionTimeout):
		remedy = "give a --session-timeout that the brokers allow, usually from 6s to 30m"
	case errors.Is(err, kerr.InconsistentGroupProtocol):
		remedy = "another program uses the group; choose another --group"
	case isAny(err, kerr.UnknownTopicOrPartition, kerr.UnknownTopicID):
		remedy = "if the topic was deleted, create it and start the worker again"
	case isA[*tls.CertificateVerificationError](err):
		remedy = "give the brokers' authority with --tls-ca, and name them as their certificates do"
	case network != nil && network.Op == "remote error":
		remedy = "the broker may want a client certificate that it trusts, from --tls-cert and --tls-key"
	case network != nil && network.Op == "dial":
		remedy = "check --brokers, and that the addresses which the brokers advertise can be reached from here"
	case network != nil, isA[*kgo.ErrFirstReadEOF](err), isA[tls.RecordHeaderError](err), isAny(err, context.DeadlineExceeded, io.EOF):
		remedy = "check that this is Kafka's port, whether it takes --tls and --sasl, and the user and password"
	default:
		return err
	}
	return fmt.Errorf("%w (%s)", err, remedy)
}
