package report

import (
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/varpath/varpath/internal/atomicfile"
	"github.com/varpath/varpath/internal/remedy"
	"github.com/varpath/varpath/internal/verdict"
)

// The files that every report has.
const (
	PageFile    = "report.html"
	VerdictFile = "verdict.json"
)

const restartFile, repairTableFile = "restart.csv", "repair.csv"

type fileNote struct{ Name, Holds string }

var fileNotes = []fileNote{
	{PageFile, "This page"},
	{VerdictFile, "The verdict, the scores and the remedies, for programs"},
	{restartFile, "The error by step, with its standard errors"},
	{remedy.RepairFile, "The repair of the score, for --repair"},
	{repairTableFile, "The same, in the model's own head and time"},
	{remedy.RescaleFile, "The rescaling by one number, for --repair"},
	{remedy.RescaleByXFile, "The rescaling as a function of x, for --repair"},
}

// Names lists every file that a report may have.
func Names() (names []string) {
	for _, note := range fileNotes {
		names = append(names, note.Name)
	}
	return names
}

const verdictFormat = 1

type verdictFile struct {
	Format int `json:"varpath_verdict"`
	verdict.Verdict
	Summary  []string       `json:"summary"`
	Scores   verdict.Scores `json:"scores"`
	Remedies []entry        `json:"remedies"`
	Tried    []entry        `json:"tried"`
	Origin
	Files []string `json:"files"`
}

// Save writes the report's files into a folder, all of them or none. It removes those of an older report that this one
// does not have, and touches nothing else.
func (r Report) Save(folder string) error {
	files, err := r.dataFiles()
	if err != nil {
		return err
	}
	names := append(slices.Sorted(maps.Keys(files)), PageFile, VerdictFile)
	if files[PageFile], err = r.html(folder, names); err != nil {
		return err
	}
	data, err := json.MarshalIndent(verdictFile{Format: verdictFormat, Verdict: r.Verdict, Summary: r.Summary(folder), Scores: r.Scores,
		Remedies: r.entries(r.Remedies, folder), Tried: r.entries(r.Tried, folder), Origin: r.Origin, Files: names}, "", "  ")
	if err != nil {
		return err
	}
	files[VerdictFile] = append(data, '\n')
	return atomicfile.WriteAll(folder, files, olderFiles(folder))
}

func (r Report) dataFiles() (map[string][]byte, error) {
	files := map[string][]byte{}
	var errs []error
	add := func(name string, encode func() ([]byte, error)) {
		data, err := encode()
		files[name] = data
		errs = append(errs, err)
	}
	if r.Curves != nil {
		add(restartFile, r.restartTable().CSV)
	}
	if r.hasSampler() && !r.mended {
		table, err := r.repairTable()
		errs = append(errs, err)
		add(repairTableFile, table.CSV)
		add(remedy.RepairFile, r.Repair.JSON)
	}
	for _, t := range r.Tried {
		switch t.Kind {
		case remedy.OneNumber:
			add(t.File, r.OneNumber.JSON)
		case remedy.ByInput:
			add(t.File, r.ByInput.JSON)
		}
	}
	return files, errors.Join(errs...)
}

// olderFiles returns the files that an older report in a folder says are its own.
func olderFiles(folder string) []string {
	var older struct{ Files []string }
	data, err := os.ReadFile(filepath.Join(folder, VerdictFile))
	if err != nil || json.Unmarshal(data, &older) != nil {
		return nil
	}
	return slices.DeleteFunc(older.Files, func(name string) bool { return !slices.Contains(Names(), name) })
}
