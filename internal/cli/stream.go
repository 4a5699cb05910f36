package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tameez/tameez/internal/serve/kafka"
)

func (a *app) streamCommand() *cobra.Command {
	var s kafka.Settings
	var chosen modelFlags
	start := choice{value: "oldest", options: []string{"oldest", "newest"}}
	mechanism := choice{options: []string{kafka.Plain, kafka.Scram256, kafka.Scram512}}
	command := &cobra.Command{
		Use:   "stream --brokers HOST:PORT --in TOPIC --out TOPIC",
		Short: "Score the records of a Kafka topic",
		Long: `Read JSON records from a Kafka topic, and write each to another with its scores, at least once and in order.
Workers with the same topics share the partitions. A bad record goes to a dead-letter topic with the reason.`,
		Example: `  tameez stream --brokers localhost:9092 --in comments --out scored
  tameez stream --brokers kafka:9093 --in comments --out scored --model model --text-column data.body \
    --tls --sasl scram-sha-512 --sasl-user tameez --sasl-password-file /run/secrets/kafka`,
		RunE: a.run(func(ctx context.Context, args []string) error {
			if len(args) > 0 {
				return usage(errors.New("stream reads no file: name the topics with --in and --out"))
			}
			s.Newest, s.Mechanism, s.Threads, s.Log = start.value == "newest", mechanism.value, a.threads, a.note
			if err := s.Validate(); err != nil {
				return usage(err)
			}
			m, err := a.openModel(ctx, &chosen, "", "")
			if err == nil && chosen.threshold != 0 {
				m, err = m.WithThreshold(float64(chosen.threshold))
			}
			if err != nil {
				return err
			}
			if s.Context != nil {
				a.checkContext(m)
			}
			return kafka.Run(ctx, m, s)
		}),
	}
	flags := flagsOf(command)
	flags.StringSliceVar(&s.Brokers, "brokers", nil, "the `HOST:PORT` of one or more of the cluster's brokers")
	flags.StringVar(&s.In, "in", "", "the `TOPIC` of JSON records to score")
	flags.StringVar(&s.Out, "out", "", "the `TOPIC` for the scored records")
	flags.StringVar(&s.DeadLetter, "dead-letter", "", "the `TOPIC` for bad records (default OUT.dead-letter, which is made if need be)")
	flags.StringVar(&s.Group, "group", "", "the `NAME` of the consumer group (default tameez.IN.OUT)")
	flags.Var(&start, "start", "the records that a new group starts from")
	flags.StringSliceVar(&s.Text, "text-column", nil, "the `FIELD` of the comment, such as data.body; list alternatives where records differ (default text)")
	flags.StringSliceVar(&s.Context, "context-column", nil, "the `FIELD` of the comment that each one answers (default the model's own, or context)")
	flags.StringSliceVar(&s.Language, "language-column", nil, "the `FIELD` of the language, for a model that reads it (default language)")
	flags.IntVar(&s.MaxRecordBytes, "max-record-bytes", kafka.DefaultMaxRecordBytes, "a record of more than `N` bytes is a bad one")
	flags.DurationVar(&s.SessionTimeout, "session-timeout", kafka.DefaultSessionTimeout, "the `TIME` after which a silent worker's partitions go to the others")
	chosen.declare(flags)
	chosen.declareThreshold(flags)
	declareSecurity(flags, &s.Security, &mechanism)
	return command
}

func declareSecurity(flags *pflag.FlagSet, s *kafka.Security, mechanism *choice) {
	flags.BoolVar(&s.TLS, "tls", false, "connect over TLS, as --tls-ca and --tls-cert also do")
	flags.StringVar(&s.CAFile, "tls-ca", "", "a PEM `FILE` of the authorities to trust (default the system's)")
	flags.StringVar(&s.CertFile, "tls-cert", "", "a PEM `FILE` of the worker's own certificate")
	flags.StringVar(&s.KeyFile, "tls-key", "", "a PEM `FILE` of that certificate's key")
	flags.Var(mechanism, "sasl", "log in with this mechanism")
	flags.StringVar(&s.User, "sasl-user", "", "the `NAME` to log in as")
	flags.StringVar(&s.PasswordFile, "sasl-password-file", "", "the `FILE` of the password (default the variable "+kafka.PasswordVariable+")")
	flags.BoolVar(&s.ClearPassword, "allow-clear-password", false, "let --sasl plain send the password without TLS")
}
