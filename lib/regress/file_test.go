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

func summaries(t *testing.T, name, rows string) (all [][]float64) {
	model := must(Load("testdata/" + name + ".model"))
	table := must(model.ReadFile(t.Context(), "testdata/"+rows, Format{}))
	for _, p := range must(model.Predict(t.Context(), table, Solving{})) {
		for _, law := range p.Laws {
			all = append(all, []float64{law.Mean(), law.SD(), law.CDF(2)})
		}
	}
	return all
}

// ledger gives a model the parts that orchard does not: subjects, a series, copies, a size and a soft limit.
func ledger(t *testing.T) *Table {
	return tableOf(t, "day,shop,stake,gain,level", 240, func(i int) []any {
		i %= 180
		d := draw{seed: 1}
		own := d.of(100 + i)
		stake := math.Round(1e4*math.Exp(own.noise(1.5))) / 1e4
		return []any{i, fmt.Sprint("shop", i%12), stake, stake * own.noise(1), 40 + d.of(i%12).noise(4) + d.wander(0, i, 1)}
	})
}

// A fixture is never written twice: every release must predict from it what its own release did.
func TestEveryVersionStillOpens(t *testing.T) {
	write := func(name, rows string, table *Table, settings Settings) {
		if _, err := os.Stat("testdata/" + name + ".model"); *newFixture && err != nil {
			must(0, must(Fit(t.Context(), table, settings)).Save("testdata/"+name+".model"))
			must(0, os.WriteFile("testdata/"+name+".json", must(json.Marshal(summaries(t, name, rows))), 0o644))
		}
	}
	newest := fmt.Sprint("v", FileVersion)
	write(newest, "rows.csv", orchard(400), Settings{Targets: []string{"yield", "grade"}, Effort: 0.2})
	write(newest+"-ledger", "ledger-rows.csv", ledger(t), Settings{Targets: []string{"gain", "level"}, Effort: 0.05})
	fixtures := map[string]string{"v3-ledger": "ledger-rows.csv", "v2-subjects": "subject-rows.csv"}
	for version := 1; version <= FileVersion; version++ {
		fixtures[fmt.Sprint("v", version)] = "rows.csv"
	}
	for name, rows := range fixtures {
		var want [][]float64
		must(0, json.Unmarshal(must(os.ReadFile("testdata/"+name+".json")), &want))
		got := summaries(t, name, rows)
		for i := range want {
			for j := range want[i] {
				near(t, fmt.Sprintf("%s, law %d, summary %d", name, i, j), got[i][j], want[i][j], 0.01)
			}
		}
	}
	targets := must(Load("testdata/v3-ledger.model")).parts.Targets
	gain, level := targets[0], targets[1]
	if gain.Size == nil || level.Subjects == nil || level.Copies == nil || level.Axis.Soft == nil || level.Trends[0][1].Wander == 0 {
		t.Error("the ledger's model lacks a part that it is there to pin")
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
