package render

import (
	"image/color"
	"testing"
)

func TestOtherNamesAvoidTheSolversColours(t *testing.T) {
	var p Panel
	for _, name := range []string{"a", "b", "c", "EM", "PF-ODE", "EM (exact)"} {
		p.Layers = append(p.Layers, Layer{Kind: Line, Name: name})
	}
	all, used := styleSeries([]Panel{p}), map[color.NRGBA]bool{}
	for _, s := range all {
		used[s.colour] = true
	}
	if variant := all[5]; len(used) != 5 || variant.colour != blue || variant.dashes == nil {
		t.Errorf("styles: %+v", all)
	}
}

func TestOnlyMissingCharactersAreReplaced(t *testing.T) {
	if text := "∇⁻σ²δϑ"; printable(text+"温") != text+"�" {
		t.Error(printable(text + "温"))
	}
}
