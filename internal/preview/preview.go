// Package preview lets a slow figure show its first pictures, without knowing where they appear.
package preview

import (
	"context"

	"github.com/varpath/varpath/lib/chart"
)

// Screen shows a picture in the place of the last one.
type Screen func(*chart.Figure)

type contextKey struct{}

// With returns a context under which figures preview on a screen.
func With(ctx context.Context, screen Screen) context.Context {
	return context.WithValue(ctx, contextKey{}, screen)
}

// From returns the context's screen, or nil if nobody is watching.
func From(ctx context.Context) Screen {
	screen, _ := ctx.Value(contextKey{}).(Screen)
	return screen
}
