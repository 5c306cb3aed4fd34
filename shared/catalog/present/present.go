// Package present has what roots share in writing a reply: cutting lists, keeping to a size, and wording.
package present

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/column"
)

const (
	// FetchBytes leaves space in a reply to say what a row number or a mark stood for.
	FetchBytes = query.ReplyBytes - 500
)

// TokensAtMost is a high estimate of what a model's tokenizer makes of a reply. Ordinary replies come to
// about half of it. It allows for what splits badly: random names, digits, and scripts that cost a token a byte.
func TokensAtMost(text []byte) int {
	// In sixths of a token.
	const (
		lower     = 3
		upper     = 4
		digit     = 2
		structure = 3
		other     = 6
		// turn is added where letters and digits meet, or a capital follows a small letter: a token ends there.
		turn = 3
	)
	sum, previous := 0, other
	for _, c := range text {
		cost := other
		switch {
		case 'a' <= c && c <= 'z':
			if cost = lower; previous == digit {
				sum += turn
			}
		case 'A' <= c && c <= 'Z':
			if cost = upper; previous == digit || previous == lower {
				sum += turn
			}
		case '0' <= c && c <= '9':
			if cost = digit; previous != digit {
				sum += other - digit
			}
		case strings.IndexByte(`":, `, c) >= 0:
			sum, previous = sum+structure, other
			continue
		}
		sum, previous = sum+cost, cost
	}
	return (sum + other - 1) / other
}

// SetKnown sets a value unless it is empty.
func SetKnown(object *query.Object, name, value string) {
	if value != "" {
		object.Set(name, value)
	}
}

// OrNull writes an empty string as null.
func OrNull(value string) any {
	if value == "" {
		return nil
	}
	return value
}

// ShellCommand quotes each word that a POSIX shell would read as more than text.
func ShellCommand(words ...string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_=./:@,"
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = word; word == "" || strings.Trim(word, plain) != "" {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// CountWithin is how many of the first items fit in so many bytes of JSON.
func CountWithin[T any](items []T, bytes int) int {
	for i, item := range items {
		if bytes -= len(query.Marshal(item)); bytes < 0 {
			return i
		}
	}
	return len(items)
}

// SetList sets the start of a list, and name_omitted if that is not all.
func SetList[T any](object *query.Object, name string, all []T, most int) {
	omitted := 0
	object.Set(name, append([]T{}, First(all, most, &omitted)...))
	if omitted > 0 {
		object.Set(name+"_omitted", omitted)
	}
}

// TrueFirst orders true before false.
func TrueFirst(a, b bool) int { return cmp.Compare(column.Bool(b), column.Bool(a)) }

// Plural counts a noun.
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// FollowUp is a query that a reply names.
type FollowUp struct {
	From   string            `json:"from"`
	Where  map[string]string `json:"where"`
	Select []string          `json:"select,omitempty"`
	Expand []string          `json:"expand,omitempty"`
	Limit  int               `json:"limit,omitempty"`
}

// MaxNamed is how many things a hint or a sentence spells out.
const MaxNamed = 5

// ShortDuration keeps the two largest units: 45s, 12m, 3h5m, 2d.
func ShortDuration(d time.Duration) string {
	part := func(n time.Duration, unit string) string {
		if n == 0 {
			return ""
		}
		return fmt.Sprintf("%d%s", n, unit)
	}
	const day = 24 * time.Hour
	if d >= day {
		return part(d/day, "d") + part(d%day/time.Hour, "h")
	}
	return cmp.Or(part(d/time.Hour, "h")+part(d%time.Hour/time.Minute, "m"), fmt.Sprintf("%ds", d/time.Second))
}

// First is the start of a list. It adds the number that it leaves out to omitted.
func First[T any](all []T, most int, omitted *int) []T {
	*omitted += max(len(all)-most, 0)
	return all[:min(len(all), most)]
}

// Fit asks for a reply with ever fewer items in its lists, until one fits.
func Fit(most int, reply func(most int) any) (json.RawMessage, error) {
	for ; ; most = most * 3 / 4 {
		if data := query.Marshal(reply(most)); len(data) <= FetchBytes {
			return data, nil
		}
		if most == 0 {
			return nil, query.Errorf(query.LimitExceeded, "id", "this is larger than %d bytes: query it with a limit, which allows %d", query.ReplyBytes, query.LargeReplyBytes)
		}
	}
}

// Pod is the pod that an id named, where only one instance can have had it.
type Pod struct {
	Name      string `json:"name"`
	Cluster   string `json:"cluster,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	// Gone is true for a pod that its workload no longer lists.
	Gone bool `json:"gone,omitempty"`
}
