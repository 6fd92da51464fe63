package table

import "testing"

func TestParseNumber(t *testing.T) {
	for cell, want := range map[string]float64{
		"1,234.5": 1234.5, "12,34,567": 1234567, "1 234": 1234, "−2.5": -2.5, "1.5E3": 1500, ".5": 0.5, "12.3%": 0.123,
		"$1,200": 1200, "(45.5)": -45.5, "１２": 12, "TRUE": 1, "06:00": 0.25,
	} {
		if got, ok := parseNumber(cell, "."); !ok || got != want {
			t.Errorf("%q gave %v, %v; want %v", cell, got, ok, want)
		}
	}
	for _, cell := range []string{"1,5", "0,123", "1.2.3", "1 2", "0x10", "1_000", "12 kg", "<5", "1,", "%", "()", "nan"} {
		if got, ok := parseNumber(cell, "."); ok {
			t.Errorf("%q was read as %v", cell, got)
		}
	}
}
