package show

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
)

const (
	maxFrames      = 100
	maxSliderBytes = 8 << 20
)

// Slider shows frames[0] under a control that switches to frames[i], labelled values[i].
//
// Every frame is drawn now and saved in the notebook, so the control needs no running cell and
// works in the exported site. Where scripts do not run, as in a notebook that has not been
// trusted, the first frame stays as a still picture. There may be up to 100 frames.
// Give them the same axes, so that only the data moves.
func Slider(label string, values []string, frames []Picture) {
	display(Must(sliderOutput(label, values, frames)))
}

// The frames wait in an attribute, which a sanitizer drops along with the handler, leaving one image.
// This is not an html/template because that package makes every cell slower to link.
const sliderPage = `<div class="varpath-slider ` + literal + `" data-frames="%[1]s">` +
	`<p><label>%[2]s <input type="range" min="0" max="%[3]d" value="0" autocomplete="off" ` +
	`style="width:320px;vertical-align:middle" ` +
	// JupyterLab would take the keys that move the slider. It keeps the others, such as Ctrl+S.
	`onkeydown="if (/^(Arrow|Page|Home|End)/.test(event.key)) event.stopPropagation()" ` +
	`title="If this does not move, choose Trust Notebook in the command palette." ` +
	`oninput="const box = this.closest('.varpath-slider'), frame = JSON.parse(box.dataset.frames)[this.value]; ` +
	`box.querySelector('b').textContent = frame.value; box.querySelector('img').src = frame.src"></label> <b>%[4]s</b></p>` +
	`<img src="%[5]s" width="%[6]d" alt="A picture that changes with %[2]s" style="max-width:100%%"></div>`

type sliderFrame struct {
	Value  string `json:"value"`
	Source string `json:"src"`
}

func sliderOutput(label string, values []string, pictures []Picture) (output, error) {
	if len(pictures) == 0 || len(pictures) > maxFrames || len(values) != len(pictures) {
		return output{}, fmt.Errorf("show: a slider needs 1 to %d frames and a value for each, not %d frames and %d values",
			maxFrames, len(pictures), len(values))
	}
	var still []byte
	var size int
	frames := make([]sliderFrame, len(pictures))
	for i, picture := range pictures {
		png, err := render(picture)
		if err != nil {
			return output{}, fmt.Errorf("frame %d of the slider: %w", i, err)
		}
		if size += len(png); size > maxSliderBytes {
			return output{}, fmt.Errorf("show: a slider's frames may take %d MB, and the first %d take more",
				maxSliderBytes>>20, i+1)
		}
		if i == 0 {
			still = png
		}
		frames[i] = sliderFrame{values[i], "data:image/png;base64," + base64.StdEncoding.EncodeToString(png)}
	}
	encoded, err := json.Marshal(frames)
	if err != nil {
		return output{}, err
	}
	page := fmt.Sprintf(sliderPage, html.EscapeString(string(encoded)), html.EscapeString(label),
		len(frames)-1, html.EscapeString(values[0]), frames[0].Source, shownWidth(still))
	return output{text: label + " " + values[0] + "\n" + words(pictures[0]), html: page, png: still}, nil
}
