package table

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	dayFirst      = "dmy"
	monthFirst    = "mdy"
	secondsPerDay = 24 * 60 * 60
	daysPerYear   = 365.2425
)

var (
	threeParts = regexp.MustCompile(`^(\d{1,4}|[A-Za-z]{3,9})([-/. ]) ?(\d\d?|[A-Za-z]{3,9})` +
		`(?:[-/. ]|[.,] )(\d{1,4})(?:(?:T|,? +)(\d.*))?$`)
	yearAndMonth = regexp.MustCompile(`^(19|20)\d\d-\d\d$`)
	clockLayouts = []string{"15:04:05", "15:04", "15:04:05Z07:00", "15:04Z07:00", "15:04:05Z0700", "15:04:05Z07",
		"15:04:05 Z0700", "15:04:05 UTC", "3:04:05 PM", "3:04 PM", "3:04PM"}
)

func isDate(cell string) bool {
	if _, ok := parseDate(cell, dayFirst); ok {
		return true
	}
	_, ok := parseDate(cell, monthFirst)
	return ok
}

// parseDate returns a date as days since 1970 began. The order matters only
// where day and month are both numbers and the year comes last.
func parseDate(cell, order string) (float64, bool) {
	if len(cell) < len("1/1/24") || len(cell) > 48 || !strings.ContainsAny(cell, "0123456789") {
		return 0, false
	}
	if len(cell) == len("2024-01") && yearAndMonth.MatchString(cell) {
		cell += "-01"
	}
	parts := threeParts.FindStringSubmatch(cell)
	if parts == nil {
		return 0, false
	}
	day, separator, month, year := parts[1], parts[2], parts[3], parts[4]
	if allDigits(day) && allDigits(month) && (separator == " " || separator == "." && len(day+month+year) < 6) {
		return 0, false // three numbers, or a version such as 1.2.10
	}
	switch {
	case len(day) == 4 && allDigits(day):
		day, year = year, day
	case !allDigits(day), allDigits(month) && order == monthFirst:
		day, month = month, day
	}
	date, ok := calendarDate(year, month, day)
	if !ok {
		return 0, false
	}
	if parts[5] == "" {
		return float64(date.Unix()) / secondsPerDay, true
	}
	midnight := time.Date(0, time.January, 1, 0, 0, 0, 0, time.UTC)
	for _, layout := range clockLayouts {
		if clock, err := time.Parse(layout, strings.ToUpper(parts[5])); err == nil {
			return (float64(date.Unix()) + clock.Sub(midnight).Seconds()) / secondsPerDay, true
		}
	}
	return 0, false
}

func calendarDate(year, month, day string) (time.Time, bool) {
	if !allDigits(month) {
		for m := time.January; m <= time.December; m++ {
			if strings.HasPrefix(strings.ToLower(m.String()), strings.ToLower(month)) {
				month = strconv.Itoa(int(m))
			}
		}
	}
	layout := "2006-1-2"
	if len(year) == 2 {
		layout = "06-1-2"
	}
	date, err := time.Parse(layout, year+"-"+month+"-"+day)
	return date, err == nil
}

func formatDate(days float64) string {
	text := time.Unix(int64(math.Round(days*secondsPerDay)), 0).UTC().Format(time.DateTime)
	return strings.TrimSuffix(text, " 00:00:00")
}

// dateOrder returns the order that column j's cells prove, if any, and the
// first row that each order reads differently, or -1.
func (v *values) dateOrder(j int) (order string, either int) {
	either = -1
	for i, cell := range v.columns[j] {
		if len(cell) > 4 && allDigits(cell[:4]) { // the year comes first
			continue
		}
		byDay, dayFits := parseDate(cell, dayFirst)
		byMonth, monthFits := parseDate(cell, monthFirst)
		switch {
		case dayFits && !monthFits:
			return dayFirst, either
		case monthFits && !dayFits:
			return monthFirst, either
		case byDay != byMonth && either < 0:
			either = i
		}
	}
	return "", either
}

// settleOrder decides column j's order by the option, its own cells, training
// or the other columns. It is empty where the order makes no difference.
func (v *values) settleOrder(j int, trained string) (string, error) {
	proved, either := v.dateOrder(j)
	if order := cmp.Or(v.options.Dates, proved, trained); order != "" || either < 0 {
		return order, nil
	}
	if v.orders == nil {
		v.orders = map[string]bool{}
		for other := range v.columns {
			order, _ := v.dateOrder(other)
			v.orders[order] = true
		}
	}
	switch {
	case v.orders[dayFirst] && !v.orders[monthFirst]:
		return dayFirst, nil
	case v.orders[monthFirst] && !v.orders[dayFirst]:
		return monthFirst, nil
	}
	return "", v.cellError(either, j, "could have the day or the month first: set the dates option to dmy or mdy")
}

// dates returns column j in days, with NaN for missing values, and the order used.
func (v *values) dates(j int, trained, advice string) ([]float64, string, error) {
	order, err := v.settleOrder(j, trained)
	if err != nil {
		return nil, "", err
	}
	days := make([]float64, v.Len())
	for i, cell := range v.columns[j] {
		value, ok := parseDate(cell, order)
		switch {
		case v.isMissing(cell):
			value = math.NaN()
		case !ok && isDate(cell):
			return nil, "", v.cellError(i, j,
				fmt.Sprintf("is not a date in the order %s: use one order throughout, or set the dates option", order))
		case !ok:
			return nil, "", v.cellError(i, j, "is not a date such as 2024-01-31: "+advice)
		}
		days[i] = value
	}
	return days, order, nil
}
