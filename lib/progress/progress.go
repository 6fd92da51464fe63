// Package progress lets long work say how far it has come without printing anything itself.
// A listener travels in the context: a notebook draws a bar, the command writes a line.
package progress

import "context"

// Event is one report. Either Notice is set, or Task, Done and Total are.
type Event struct {
	// Task names the work, such as "training Sine-Hetero".
	Task string
	// Done and Total count its units. The last event of a task has Done == Total.
	Done, Total int
	// Loss is the recent training loss. It means something only when HasLoss is true.
	Loss    float64
	HasLoss bool
	// Notice is a sentence that the user should see, such as a damaged entry being recomputed.
	Notice string
}

// Listener receives events. It may be called often, and from several goroutines at once.
type Listener func(Event)

type listenerKey struct{}

// With returns a context whose work reports to listener. A nil listener silences the work.
func With(ctx context.Context, listener Listener) context.Context {
	return context.WithValue(ctx, listenerKey{}, listener)
}

// Report sends an event to the context's listener, if it has one.
func Report(ctx context.Context, event Event) {
	if listener, _ := ctx.Value(listenerKey{}).(Listener); listener != nil {
		listener(event)
	}
}

// Notify sends a notice to the context's listener.
func Notify(ctx context.Context, notice string) {
	Report(ctx, Event{Notice: notice})
}

// WithoutNotices returns a context whose work reports only its progress, as suits work whose notices have been shown before.
func WithoutNotices(ctx context.Context) context.Context {
	return With(ctx, func(event Event) {
		if event.Notice == "" {
			Report(ctx, event)
		}
	})
}
