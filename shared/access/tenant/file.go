package tenant

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// MaxFileBytes bounds a settings file, which is read again for every call.
const MaxFileBytes = 64 << 10

var errTooLarge = fmt.Errorf("the settings are larger than %d bytes", MaxFileBytes)

var (
	unknownKey = regexp.MustCompile(`field (.+) not found in type \S+`)
	jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	// plainWords rewrites what the YAML library says in its own terms.
	plainWords = strings.NewReplacer("found character that cannot start any token", "found a tab used to indent, or a value that starts with ` or @")
)

// Parse reads and validates a settings file in YAML or JSON. An unknown key is an error,
// because a misspelt "policies" would otherwise lift every restriction.
func Parse(file io.Reader) (Settings, error) {
	text, err := io.ReadAll(io.LimitReader(file, MaxFileBytes+1))
	if err != nil {
		return Settings{}, err
	}
	if len(text) > MaxFileBytes {
		return Settings{}, errTooLarge
	}
	if json.Valid(text) {
		// JSON is YAML but for some escapes, such as the surrogate pairs that Python writes.
		text = jsonString.ReplaceAllFunc(text, func(quoted []byte) []byte {
			var value string
			_ = json.Unmarshal(quoted, &value) // The whole text is valid.
			return strconv.AppendQuote(nil, value)
		})
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	var found *Settings
	for {
		var document *Settings
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF) && found == nil:
			return Settings{}, errors.New("the file holds no settings; write {} to return to the defaults")
		case errors.Is(err, io.EOF):
			return *found, found.Validate()
		case err != nil:
			return Settings{}, errors.New(unknownKey.ReplaceAllString(plainWords.Replace(err.Error()), `"$1" is not a setting`))
		case document != nil && found != nil:
			return Settings{}, errors.New("the file holds more than one document; a tenant's settings are one")
		case document != nil:
			found = document
		}
	}
}

// Days is a whole number of days.
type Days int

// UnmarshalYAML reads decimal digits only, where YAML would round 0.5 down and take 030 as octal.
func (d *Days) UnmarshalYAML(node *yaml.Node) error {
	days, err := strconv.Atoi(node.Value)
	if err != nil {
		return fmt.Errorf("line %d: %q is not a whole number of days", node.Line, node.Value)
	}
	*d = Days(days)
	return nil
}

// Terms is a condition in the query language, as JSON: a "where" object or a "filter" string.
type Terms json.RawMessage

// MarshalJSON implements json.Marshaler.
func (t Terms) MarshalJSON() ([]byte, error) { return json.RawMessage(t).MarshalJSON() }

// UnmarshalJSON implements json.Unmarshaler.
func (t *Terms) UnmarshalJSON(text []byte) error {
	if string(text) != "null" {
		*t = slices.Clone(text)
	}
	return nil
}

// MarshalYAML implements yaml.Marshaler.
func (t Terms) MarshalYAML() (any, error) {
	var value any
	err := yaml.Unmarshal(t, &value)
	return value, err
}

// UnmarshalYAML implements yaml.Unmarshaler.
func (t *Terms) UnmarshalYAML(node *yaml.Node) error {
	var value any
	if err := node.Decode(&value); err != nil {
		return err
	}
	text, err := json.Marshal(value)
	if err != nil {
		return fmt.Errorf("line %d: a condition is a mapping of facets to values, or a filter string", node.Line)
	}
	*t = text
	return nil
}
