package solver

import (
	"fmt"
	"strings"

	"github.com/varpath/varpath/lib/process"
)

// All returns every named solver. Those that step in a process's own time do so on VE, where most libraries define them.
func All() []Solver {
	ve := process.VE
	return []Solver{
		EM, ExpInt, PFODE, DDPM, DDIM, DPM2,
		Euler(ve), Heun(ve), Midpoint(ve), LMS(ve), DPMPP2M, UniPC, EulerAncestral(ve), DPMPP2MSDE, Churn(ve, 4),
	}
}

// On returns the same method in another process's own time. A solver whose step is the same on every process stays as it is.
func (s Solver) On(p process.Process) Solver {
	if s.on == nil {
		return s
	}
	return renamed(s.Name, s.on(p))
}

// Named returns the solver of [All] with a name. Letter case and punctuation do not matter, and "pp" stands for "++".
func Named(name string) (Solver, error) {
	var known []string
	for _, s := range All() {
		if plain(s.Name) == plain(name) {
			return s, nil
		}
		known = append(known, strings.ToLower(s.Name))
	}
	return Solver{}, fmt.Errorf("unknown solver %q: use one of %s", name, strings.Join(known, ", "))
}

// NamedOn is [Named] and then [Solver.On].
func NamedOn(p process.Process, name string) (Solver, error) {
	s, err := Named(name)
	return s.On(p), err
}

var spelling = strings.NewReplacer("-", "", "_", "", " ", "", "(", "", ")", "", "++", "pp", "ancestral", "a")

func plain(name string) string { return spelling.Replace(strings.ToLower(name)) }

func renamed(name string, s Solver) Solver {
	s.Name = name
	return s
}
