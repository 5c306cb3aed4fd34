package object

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/rollcall/rollcall/collector/health/rules"
	"github.com/rollcall/rollcall/shared/model/redact"
)

// MaxMessage is how many bytes of a message leave a cluster.
const MaxMessage = rules.MaxMessage

const (
	maxString   = 512
	maxQuantity = 32
)

var errShape = errors.New("not the kind of value that the field takes")

// scalar reads a string, number or boolean as it was written, so that an unquoted 1.10 stays 1.10.
func scalar(dec *jsontext.Decoder) (string, error) {
	if kind := dec.PeekKind(); kind == '{' || kind == '[' {
		return "", errors.Join(errShape, dec.SkipValue())
	}
	token, err := dec.ReadToken()
	if err != nil || token.Kind() == 'n' {
		return "", err
	}
	return token.String(), nil
}

// decodeString is for names and the like, which only a dump can make long or unprintable.
func decodeString(dec *jsontext.Decoder, s *string) error {
	text, err := scalar(dec)
	if len(text) > maxString || strings.ContainsFunc(text, unicode.IsControl) {
		text = strings.Join(strings.Fields(redact.Text(text, maxString)), " ")
	}
	*s = text
	return err
}

func decodeInt(dec *jsontext.Decoder, n *int) error {
	text, err := scalar(dec)
	if text == "" {
		return err
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || value != math.Trunc(value) || math.Abs(value) > math.MaxUint32 {
		return errShape
	}
	*n = int(value)
	return nil
}

// decodeBool takes YAML 1.1's spellings too, as kubectl does.
func decodeBool(dec *jsontext.Decoder, b *bool) error {
	text, err := scalar(dec)
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		*b = true
	case "false", "no", "off", "":
		*b = false
	default:
		return errShape
	}
	return err
}

func parseTime(dec *jsontext.Decoder) (time.Time, error) {
	text, err := scalar(dec)
	if text == "" {
		return time.Time{}, err
	}
	if t, ok := rules.ParseTime(text); ok {
		return t, nil
	}
	return time.Time{}, errShape
}

func (d *Decoder) decodeTime(dec *jsontext.Decoder, t *time.Time) (err error) {
	if *t, err = parseTime(dec); t.After(d.newest) {
		d.newest = *t
	}
	return err
}

// Deadline is a time that may lie ahead, and so says nothing of when a dump was taken.
type Deadline struct{ At time.Time }

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (d *Deadline) UnmarshalJSONFrom(dec *jsontext.Decoder) (err error) {
	d.At, err = parseTime(dec)
	return err
}

// literal is a whole value that must be reduced before its object is kept.
type literal string

func (l *literal) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	text, err := scalar(dec)
	*l = literal(text)
	return err
}

// Message is foreign text, bounded and masked.
type Message string

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (m *Message) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	text, err := scalar(dec)
	*m = Message(redact.Text(strings.TrimSpace(text), MaxMessage))
	return err
}

func (m *Message) drop(secrets []string) { *m = Message(redact.Without(string(*m), secrets)) }

// Word is a reason or phase. Answers show it as Rollcall's own text, so it is never a sentence.
type Word string

var oneWord = rules.OneWord

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (w *Word) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	text, err := scalar(dec)
	if text != "" && !oneWord.MatchString(text) {
		text = "Other"
	}
	*w = Word(text)
	return err
}

// URL is an address without its credentials.
type URL string

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (u *URL) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	text, err := scalar(dec)
	*u = URL(redact.URL(text))
	return err
}

// Millicores is a quantity of CPU.
type Millicores int64

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (m *Millicores) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	q, err := quantity(dec)
	*m = Millicores(q.MilliValue())
	return err
}

// Bytes is a quantity of memory.
type Bytes int64

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (b *Bytes) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	q, err := quantity(dec)
	*b = Bytes(q.Value())
	return err
}

// ErrTooLarge is the fault of a quantity that cannot be added up.
var ErrTooLarge = errors.New("the quantity is too large")

// hugeExponent would make the quantity parser work out a power with millions of digits.
var hugeExponent = regexp.MustCompile(`[eE][+-]?\d{3}`)

func quantity(dec *jsontext.Decoder) (resource.Quantity, error) {
	const largest = 1e15 // a petabyte; sums of millicores stay within 64 bits
	text, err := scalar(dec)
	if text == "" {
		return resource.Quantity{}, err
	}
	if len(text) > maxQuantity || hugeExponent.MatchString(text) {
		return resource.Quantity{}, errShape
	}
	q, err := resource.ParseQuantity(text)
	switch {
	case err != nil || q.Sign() < 0:
		return resource.Quantity{}, errShape
	case q.AsApproximateFloat64() > largest:
		return resource.Quantity{}, ErrTooLarge
	}
	return q, nil
}

// Count is a number or the length of a list: status.active is one for a Job, the other for a CronJob.
type Count int

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (c *Count) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '[' {
		return decodeInt(dec, (*int)(c))
	}
	if _, err := dec.ReadToken(); err != nil {
		return err
	}
	for *c = 0; dec.PeekKind() != ']'; *c++ {
		if err := dec.SkipValue(); err != nil {
			return err
		}
	}
	_, err := dec.ReadToken()
	return err
}
