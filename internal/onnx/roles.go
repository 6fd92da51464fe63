package onnx

import (
	"fmt"
	"slices"
	"strings"
)

// Names say which input is the time, which is the noisy response, and which take x, and choose the output.
// An empty one is found from the usual names, or from the shapes.
type Names struct {
	Time, Y string
	X       []string
	Output  string
}

// The usual names, in lower case and without underscores. "x" and "y" are not among them, because either can be the noisy one.
var (
	timeNames = strings.Fields("t time times timestep timesteps ts step steps sigma sigmas noiselevel cnoise timecond s tau")
	yNames    = strings.Fields("sample noisysample noisy noisyy ynoisy noisyx xnoisy yt xt zt latent latents noisylatents " +
		"hiddenstates noisyaction noisyactions")
	xNames = strings.Fields("cond condition conditions conditioning context ctx c features covariates obs observation " +
		"globalcond encoderhiddenstates classlabels label labels")
)

// roles are a network's inputs by what they take, and its output.
type roles struct {
	time, y, output port
	x               []port
}

func findRoles(inputs, outputs []port, names Names) (roles, error) {
	var r roles
	var err error
	if r.output, err = chooseOutput(outputs, names.Output); err != nil {
		return roles{}, err
	}
	free := pool{all: inputs, left: slices.Clone(inputs)}
	// What the user named is taken first, so that no guess can take it.
	for _, name := range names.X {
		r.x = append(r.x, free.named(name, "--x-name"))
	}
	if names.Y != "" {
		r.y = free.named(names.Y, "--y-name")
	}
	if names.Time != "" {
		r.time = free.named(names.Time, "--t-name")
	} else {
		r.time = free.guess("the time", "--t-name", calledOneOf(timeNames), port.isWhole, func(p port) bool { return len(p.shape) <= 1 })
	}
	if names.Y == "" {
		fits := func(p port) bool {
			return !p.isWhole() && (p.width() == r.output.width() || p.width() == 0 || r.output.width() == 0)
		}
		unclaimed := func(p port) bool { return fits(p) && !calledOneOf(xNames)(p) }
		r.y = free.guess("the noisy response", "--y-name", calledOneOf(yNames), unclaimed, calledOneOf([]string{"y"}), fits)
	}
	if free.err != nil {
		return roles{}, free.err
	}
	if names.X != nil && len(free.left) > 0 {
		return roles{}, fmt.Errorf("its inputs %q would get no values: add them to --x-name", portNames(free.left))
	}
	r.x = append(r.x, free.left...)
	return r, nil
}

func chooseOutput(outputs []port, name string) (port, error) {
	if name == "" && len(outputs) == 1 {
		return outputs[0], nil
	}
	if name == "" {
		return port{}, fmt.Errorf("it has the outputs %q: say which one to use with --output", portNames(outputs))
	}
	i := slices.Index(portNames(outputs), name)
	if i < 0 {
		return port{}, fmt.Errorf("it has no output named %q: --output must be one of %q", name, portNames(outputs))
	}
	return outputs[i], nil
}

// pool hands out each input once, and keeps the first failure.
type pool struct {
	all, left []port
	err       error
}

func (p *pool) named(name, flag string) port {
	found, ok := p.takeOnly(func(candidate port) bool { return candidate.name == name })
	if !ok && p.err == nil {
		p.err = fmt.Errorf("it has no input named %q to spare for %s: its inputs are %q", name, flag, portNames(p.all))
	}
	return found
}

// guess takes the input that the first deciding test singles out.
func (p *pool) guess(what, flag string, tests ...func(port) bool) port {
	for _, test := range tests {
		if found, ok := p.takeOnly(test); ok {
			return found
		}
	}
	if p.err == nil {
		p.err = fmt.Errorf("its inputs are %q: say which one is %s with %s", portNames(p.all), what, flag)
	}
	return port{}
}

// takeOnly takes the input that passes a test, if just one does.
func (p *pool) takeOnly(test func(port) bool) (port, bool) {
	i := slices.IndexFunc(p.left, test)
	if i < 0 || slices.ContainsFunc(p.left[i+1:], test) {
		return port{}, false
	}
	found := p.left[i]
	p.left = slices.Delete(p.left, i, i+1)
	return found, true
}

func calledOneOf(names []string) func(port) bool {
	return func(p port) bool { return slices.Contains(names, strings.ToLower(strings.ReplaceAll(p.name, "_", ""))) }
}

func portNames(ports []port) []string {
	names := make([]string, len(ports))
	for i, p := range ports {
		names[i] = p.name
	}
	return names
}
