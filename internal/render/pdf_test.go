package render

import (
	"bytes"
	"testing"
	"time"

	"codeberg.org/go-pdf/fpdf"
	"gonum.org/v1/plot/vg"
)

func TestATieIsRoundedAlikeFromBothSides(t *testing.T) {
	at := func(y vg.Length) []byte {
		page := &pdfPage{doc: fpdf.New("P", "pt", "A4", "")}
		page.doc.SetCreationDate(time.Unix(0, 0))
		page.doc.SetModificationDate(time.Unix(0, 0))
		page.doc.AddPage()
		page.Translate(vg.Point{Y: y})
		file, err := page.encode()
		if err != nil {
			t.Fatal(err)
		}
		return file
	}
	if !bytes.Equal(at(123.885-1e-12), at(123.885+1e-12)) || bytes.Equal(at(123.88), at(123.89)) {
		t.Error("a PDF must follow a hundredth of a point, and not the last bits")
	}
}
