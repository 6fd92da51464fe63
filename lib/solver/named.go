package solver

import (
	"fmt"
	"strings"

	"github.com/varpath/varpath/lib/process"
)

// Named is [NamedOn] for the process VE, on which most libraries define their samplers.
func Named(name string) (Solver, error) { return NamedOn(process.VE, name) }

// NamedOn returns the solver with a name, from [All] or a process's [Samplers]. Letter case and punctuation do not matter,
// and "pp" stands for "++".
func NamedOn(p process.Process, name string) (Solver, error) {
	plain := strings.NewReplacer("-", "", "_", "", " ", "", "(", "", ")", "", "++", "pp", "ancestral", "a").Replace
	var known []string
	for _, s := range append(All(), Samplers(p)...) {
		if plain(strings.ToLower(s.Name)) == plain(strings.ToLower(name)) {
			return s, nil
		}
		known = append(known, strings.ToLower(s.Name))
	}
	return Solver{}, fmt.Errorf("unknown solver %q: use one of %s", name, strings.Join(known, ", "))
}
