package show

import (
	"strings"
	"testing"
)

func TestSliderRefusesBadFrames(t *testing.T) {
	heavy := rawPicture(string(Must(blank().PNG())) + strings.Repeat(" ", maxSliderBytes))
	for want, c := range map[string]struct {
		values int
		frames []Picture
	}{
		"0 frames":              {0, nil},
		"1 frames and 2 values": {2, []Picture{blank()}},
		"101 frames":            {101, make([]Picture, 101)},
		"frame 1":               {2, []Picture{blank(), nil}},
		"8 MB":                  {1, []Picture{heavy}},
	} {
		if _, err := sliderOutput("k", make([]string, c.values), c.frames); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error that says %q", err, want)
		}
	}
}
