package cli

import "github.com/spf13/cobra"

func (a *app) streamCommand() *cobra.Command { return &cobra.Command{Use: "stream", Hidden: true} }
