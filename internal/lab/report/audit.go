package report

import "context"

func (b *builder) audit(context.Context) error { return nil }
