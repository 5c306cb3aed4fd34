package render

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf16"

	"go.yaml.in/yaml/v3"

	"github.com/rollcall/rollcall/shared/query"
)

// PrintJSON writes JSON, indented on a terminal.
func (t *Terminal) PrintJSON(data any) error {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if t.Width() > 0 {
		encoder.SetIndent("", "  ")
	}
	if err := encoder.Encode(data); err != nil {
		return err
	}
	return t.printEscaped(encoded.String())
}

// PrintYAML writes what PrintJSON would, with the members in the same order.
func (t *Terminal) PrintYAML(data any) error {
	v, err := parseValue(query.Marshal(data))
	if err != nil {
		return err
	}
	var encoded strings.Builder
	encoder := yaml.NewEncoder(&encoded)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	if err := errors.Join(encoder.Encode(v.yamlNode()), encoder.Close()); err != nil {
		return err
	}
	return t.printEscaped(encoded.String())
}

func (v value) yamlNode() *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Value: v.text}
	switch {
	case v.shape == nullShape:
		node.Value = "null"
	case v.shape == listShape:
		node.Kind = yaml.SequenceNode
	case v.shape == objectShape:
		node.Kind = yaml.MappingNode
	case strings.ContainsFunc(v.text, isControl):
		node.Style = yaml.DoubleQuotedStyle
	case v.isText:
		// Encode quotes what any YAML reader would take for another type, and a string cannot fail it.
		_ = node.Encode(v.text)
	}
	for _, part := range v.parts {
		if v.shape == objectShape {
			node.Content = append(node.Content, value{text: part.key, isText: true}.yamlNode())
		}
		node.Content = append(node.Content, part.yamlNode())
	}
	return node
}

// printEscaped escapes C1 controls and bidirectional overrides, which encoders leave within their quotes and terminals obey.
func (t *Terminal) printEscaped(encoded string) error {
	var safe strings.Builder
	for _, r := range encoded {
		if r == '\n' || !isControl(r) {
			safe.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&safe, `\u%04x`, unit)
		}
	}
	_, err := io.WriteString(t.Out, safe.String())
	return err
}
