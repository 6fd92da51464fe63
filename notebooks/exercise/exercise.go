// Package exercise marks the functions that students write in the course.
//
// Each check tries a function on a few arguments. It returns a sentence that begins with "Right" or "Not yet",
// and names the mistake if it is a common one. This source gives the answers away.
package exercise

import (
	"fmt"
	"math"
)

// mistake is a wrong answer that students often give.
type mistake[F any] struct {
	answer F
	hint   string
}

// trial calls an answer on the nth set of arguments, and writes out that call.
type trial[F any] func(answer F, n float64) (value float64, call string)

func mark[F any](answer, right F, try trial[F], mistakes ...mistake[F]) (verdict string) {
	defer func() {
		if cause := recover(); cause != nil {
			verdict = fmt.Sprintf("Not yet: it panics (%v).", cause)
		}
	}()
	miss := firstMiss(answer, right, try)
	if miss == "" {
		return "Right."
	}
	for _, m := range mistakes {
		if firstMiss(answer, m.answer, try) == "" {
			return "Not yet: " + miss + " " + m.hint
		}
	}
	return "Not yet: " + miss
}

func firstMiss[F any](answer, reference F, try trial[F]) string {
	for _, n := range []float64{1, 2, 3, 5} {
		got, call := try(answer, n)
		if want, _ := try(reference, n); !(math.Abs(got-want) <= 1e-6*(1+math.Abs(want))) {
			return fmt.Sprintf("%s should give %.6g, and yours gives %.6g.", call, want, got)
		}
	}
	return ""
}
