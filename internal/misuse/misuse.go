// Package misuse is how a function without an error result refuses its arguments.
package misuse

import (
	"fmt"
	"runtime/debug"
)

// Error is the value of such a panic. It names the cause.
type Error struct{ error }

// If panics with the formatted message if wrong is true.
func If(wrong bool, format string, args ...any) {
	if wrong {
		Check(fmt.Errorf(format, args...))
	}
}

// Check panics if err is not nil.
func Check(err error) {
	if err != nil {
		// Go never goes below GOTRACEBACK, so this drops the stack only where that is "none": in a notebook's cell.
		debug.SetTraceback("none")
		panic(Error{err})
	}
}
