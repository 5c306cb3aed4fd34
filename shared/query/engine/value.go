package engine

import (
	"encoding/json"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/column"
)

var (
	// The exponent is kept short because ParseQuantity works out all its digits.
	quantityShape = regexp.MustCompile(`^[+-]?[0-9.]{1,24}([a-zA-Z]{0,2}|[eE][+-]?[0-9]{1,2})$`)
	daysShape     = regexp.MustCompile(`^([0-9]{1,4})([dw])(.*)$`)
	timeLayouts   = []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05Z0700", time.DateOnly}
)

// parse reads a caller's value of a facet that is not text.
func (f *Facet) parse(text string, now time.Time) (column.Cell, error) {
	text = strings.TrimSpace(text)
	var want string
	switch f.Type {
	case Boolean:
		if b, err := strconv.ParseBool(strings.ToLower(text)); err == nil {
			return column.Bool(b), nil
		}
		want = "true or false"
	case CPU, Memory:
		if amount, ok := parseQuantity(text); ok && f.Type == CPU {
			return column.Number(math.Round(amount*1e9) / 1e6), nil
		} else if ok && !strings.HasSuffix(text, "m") {
			return column.Number(amount), nil
		}
		want = map[Type]string{CPU: "a quantity such as 250m or 2", Memory: "a quantity such as 512Mi or 2G"}[f.Type]
	case Time:
		if moment, ok := ParseTime(text, now); ok {
			return column.Number(moment.Unix()), nil
		}
		want = "an RFC 3339 time with its zone, a date, or a time from now such as -2h or +14d"
	default:
		if n, err := strconv.ParseFloat(text, 64); err == nil && !math.IsNaN(n) && !math.IsInf(n, 0) {
			return column.Number(n), nil
		}
		want = "a number"
	}
	return column.Null, query.Errorf(query.InvalidValue, f.Name, "%s is not %s", query.Quote(text), want)
}

func parseQuantity(text string) (float64, bool) {
	if !quantityShape.MatchString(text) {
		return 0, false
	}
	quantity, err := resource.ParseQuantity(text)
	if whole, isWhole := quantity.AsInt64(); isWhole {
		return float64(whole), err == nil
	}
	// AsApproximateFloat64 multiplies by a power of ten, which leaves 1.5Gi a hair off.
	amount, _ := strconv.ParseFloat(quantity.AsDec().String(), 64)
	return amount, err == nil
}

// ParseTime reads a moment, or a time that counts from now.
func ParseTime(text string, now time.Time) (time.Time, bool) {
	lower := strings.ToLower(text)
	if lower == "now" {
		return now, true
	}
	if offset := strings.TrimPrefix(lower, "now"); strings.HasPrefix(offset, "-") || strings.HasPrefix(offset, "+") {
		sign, length := 1, offset[1:]
		if offset[0] == '-' {
			sign = -1
		}
		if match := daysShape.FindStringSubmatch(length); match != nil {
			days, _ := strconv.Atoi(match[1])
			if match[2] == "w" {
				days *= 7
			}
			now, length = now.UTC().AddDate(0, 0, sign*days), "0s"+match[3]
		}
		duration, err := time.ParseDuration(length)
		return now.Add(time.Duration(sign) * duration), err == nil
	}
	for _, layout := range timeLayouts {
		if moment, err := time.Parse(layout, strings.Replace(strings.ToUpper(text), " ", "T", 1)); err == nil {
			return moment, true
		}
	}
	return time.Time{}, false
}

func isRelativeTime(text string) bool {
	text = strings.ToLower(strings.TrimSpace(text))
	return strings.HasPrefix(text, "-") || strings.HasPrefix(text, "+") || strings.HasPrefix(text, "now")
}

// value is a cell as a reply shows it.
func (f *Facet) value(cell column.Cell) any {
	if cell == column.Null {
		return nil
	}
	if cell.IsList() {
		return slices.AppendSeq([]string{}, cell.Items())
	}
	switch f.Type {
	case Boolean:
		return cell == column.True
	case Number:
		return json.RawMessage(strconv.FormatFloat(math.Round(cell.Number()*1000)/1000, 'f', -1, 64))
	case CPU:
		return snapshot.FormatCPU(int64(math.Round(cell.Number())))
	case Memory:
		return snapshot.FormatBytes(int64(math.Round(cell.Number())))
	case Time:
		return cell.Time().Format(time.RFC3339)
	case Structure:
		return json.RawMessage(cell.Text())
	}
	return cell.Text()
}
