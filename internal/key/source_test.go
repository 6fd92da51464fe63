package key

import (
	"slices"
	"strings"
	"testing"
)

const cell = `package main

var samples = 200
var unused = 1

type noise struct{}

func (noise) seed() int { return 7 }

func draw() int { return samples + noise{}.seed() }

func stored() int {
	return remember(func() int { return draw() }) // line 13
}

func main() { println(stored(), unused) }
`

func TestACellsCodeCountsAsFarAsItIsUsed(t *testing.T) {
	before := reachable([]byte(cell), 13)
	for edit, counts := range map[[2]string]bool{
		{"200", "400"}: true, {"return 7", "return 8"}: true, {"samples + ", "samples * "}: true, {"return draw()", "return -draw()"}: true,
		{"unused = 1", "unused = 2"}: false, {"println", "print"}: false, {"// line 13", "// a remark"}: false,
		{"{ return draw", "{  return  draw"}: false,
	} {
		if after := reachable([]byte(strings.Replace(cell, edit[0], edit[1], 1)), 13); slices.Equal(before, after) == counts {
			t.Errorf("%q to %q: the key should change: %t", edit[0], edit[1], counts)
		}
	}
}
