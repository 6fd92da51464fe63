package regress

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/varpath/varpath/internal/pipeline"
)

var newFixture = flag.Bool("new-fixture", false, "write the fixture of a new FileVersion")

// orchard has a zero-inflated target and a discrete one, which go together in the north and against each other in the south.
func orchard(n int) *Table {
	random := rand.New(rand.NewPCG(3, 0))
	columns := []Column{{Name: "picked"}, {Name: "slope"}, {Name: "sun"}, {Name: "yield"}, {Name: "grade"}}
	for i := range n {
		side, sun, luck := random.IntN(2), math.Round(100*random.Float64())/10, random.NormFloat64()
		columns[0].Text = append(columns[0].Text, time.Date(2020, 1, 1+i, 0, 0, 0, 0, time.UTC).Format(time.DateOnly))
		columns[1].Text = append(columns[1].Text, []string{"north", "south"}[side])
		columns[2].Numbers = append(columns[2].Numbers, sun)
		columns[3].Numbers = append(columns[3].Numbers, max(0, sun-3+2*luck))
		grade := 3 + float64(1-2*side)*luck + 0.2*random.NormFloat64()
		columns[4].Numbers = append(columns[4].Numbers, math.Round(max(1, min(grade, 5))))
	}
	return must(FromColumns(Format{}, columns...))
}

func fixturePath(version int, extension string) string {
	return fmt.Sprintf("testdata/v%d.%s", version, extension)
}

// fixture returns the model of orchard that was saved with this version, and three rows to predict.
func fixture(t testing.TB) (*Model, *Table) {
	model := must(Load(fixturePath(FileVersion, "model")))
	return model, must(model.ReadFile(t.Context(), "testdata/rows.csv", Format{}))
}

func summaries(t *testing.T, version int) (rows [][]float64) {
	model := must(Load(fixturePath(version, "model")))
	table := must(model.ReadFile(t.Context(), "testdata/rows.csv", Format{}))
	for _, p := range must(model.Predict(t.Context(), table, Solving{})) {
		for _, law := range p.Laws {
			rows = append(rows, []float64{law.Mean(), law.SD(), law.CDF(2)})
		}
	}
	return rows
}

// A fixture is never written twice: every release must predict from it what its own release did.
func TestEveryVersionStillOpens(t *testing.T) {
	if _, err := os.Stat(fixturePath(FileVersion, "model")); *newFixture && err != nil {
		model := must(Fit(t.Context(), orchard(400), Settings{Targets: []string{"yield", "grade"}, Effort: 0.2}))
		must(0, model.Save(fixturePath(FileVersion, "model")))
		must(0, os.WriteFile(fixturePath(FileVersion, "json"), must(json.Marshal(summaries(t, FileVersion))), 0o644))
	}
	for version := 1; version <= FileVersion; version++ {
		var want [][]float64
		must(0, json.Unmarshal(must(os.ReadFile(fixturePath(version, "json"))), &want))
		got := summaries(t, version)
		for i := range want {
			for j := range want[i] {
				near(t, fmt.Sprintf("version %d, law %d, summary %d", version, i, j), got[i][j], want[i][j], 0.01)
			}
		}
	}
}

func packed(text []byte) []byte {
	file := bytes.NewBufferString("varpath model 1\n")
	packer := must(gzip.NewWriterLevel(file, gzip.NoCompression))
	must(packer.Write(text))
	must(0, packer.Close())
	return file.Bytes()
}

func TestABadFileNamesItsFault(t *testing.T) {
	file := must(os.ReadFile(fixturePath(1, "model")))
	flipped := bytes.Clone(file)
	flipped[len(file)/2] ^= 4
	edited := func(edit func(*pipeline.Model)) []byte {
		model, _ := fixture(t)
		edit(&model.parts)
		return packed(must(json.Marshal(model.parts)))
	}
	for k, c := range []struct {
		file   []byte
		phrase string
	}{
		{nil, "empty"},
		{file[:9], "cut short"}, {file[:16], "cut short"}, {file[:len(file)/2], "cut short"}, {file[:len(file)-1], "cut short"},
		{flipped, "damaged"},
		{append([]byte("varpath model 99\n"), file[16:]...), "version 99"},
		{[]byte("x,y\n1,2\n"), "not a model file"},
		{packed([]byte("{}")), "no columns"},
		{edited(func(p *pipeline.Model) { p.Inputs = p.Inputs[1:] }), "do not fit"},
		{edited(func(p *pipeline.Model) { p.Targets[0].Diffusion = p.Joint }), "does not fit"},
		{edited(func(p *pipeline.Model) { p.Targets[0].Blend = nil }), "blend is missing"},
		{edited(func(p *pipeline.Model) { p.Targets[0].Means.Forest = p.Targets[0].Blend.Errors }), "tree is malformed"},
	} {
		if err := new(Model).UnmarshalBinary(c.file); err == nil || !strings.Contains(err.Error(), c.phrase) {
			t.Errorf("file %d: got %v, want an error with %q", k, err, c.phrase)
		}
	}
}

func keepFirstTarget(p *pipeline.Model) {
	p.Schema.Fields[p.Schema.Targets[1]].Kind = "dropped"
	p.Schema.Targets, p.Targets, p.Joint = p.Schema.Targets[:1], p.Targets[:1], nil
}
