package table

import "testing"

func TestParseDate(t *testing.T) {
	for cell, want := range map[string]float64{
		"1970-02-01": 31, "1970/2/1": 31, "1970-02": 31, "01.02.1970": 31, "1/2/70": 31, "1-Feb-70": 31, "February 1, 1970": 31,
		"1970-02-01T06:00:00Z": 31.25, "1970-02-01 08:00:00+02:00": 31.25, "1/2/1970 6:00 pm": 31.75, "1969-12-31": -1,
	} {
		if got, ok := parseDate(cell, dayFirst); !ok || got != want {
			t.Errorf("%q gave %v, %v; want %v", cell, got, ok, want)
		}
	}
	for _, cell := range []string{"2023-02-29", "1.2.10", "10 11 12", "1 Foo 2020", "2020-01-01 25:00"} {
		if isDate(cell) {
			t.Errorf("%q was read as a date", cell)
		}
	}
}
