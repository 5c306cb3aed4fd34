package dump

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"
)

// maxYAMLDepth also ends an alias that refers to itself.
const maxYAMLDepth = 1000

func (l limits) eachYAML(text []byte, visit func([]byte) error) error {
	if len(text) > l.yamlFile {
		return fmt.Errorf("a YAML file may have at most %d bytes; split it, or dump it as JSON", l.yamlFile)
	}
	dec := yaml.NewDecoder(bytes.NewReader(text))
	w := jsonWriter{room: l.aliasGrowth * len(text)}
	for {
		var document yaml.Node
		if err := dec.Decode(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("not valid YAML: %s", positioned(err))
		}
		w.out = w.out[:0]
		if err := w.write(document.Content[0], 0); err != nil {
			return err
		}
		if err := visit(w.out); err != nil {
			return fmt.Errorf("line %d: %w", document.Line, err)
		}
	}
}

// positioned puts back the line number that the parser leaves out when it is the first.
func positioned(err error) string {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	if strings.HasPrefix(message, "line ") || strings.Contains(message, "anchor") || strings.Contains(message, "control characters") {
		return message
	}
	return "line 1: " + message
}

// jsonWriter writes YAML as JSON. The libraries that do so go through Go values, which turns an
// unquoted version 1.10 into 1.1 and a commit 1234e56 into a float.
type jsonWriter struct {
	out []byte
	// room is what is left of the file's allowance, in nodes and bytes of text.
	room int
}

func (w *jsonWriter) spend(node *yaml.Node, depth int) error {
	if w.room -= 1 + len(node.Value); w.room < 0 {
		return fmt.Errorf("line %d: YAML aliases make the file too large", node.Line)
	}
	if depth > maxYAMLDepth {
		return fmt.Errorf("line %d: nested more than %d deep", node.Line, maxYAMLDepth)
	}
	return nil
}

func (w *jsonWriter) write(node *yaml.Node, depth int) error {
	if err := w.spend(node, depth); err != nil {
		return err
	}
	switch node.Kind {
	case yaml.AliasNode:
		return w.write(node.Alias, depth+1)
	case yaml.MappingNode:
		w.out = append(w.out, '{')
		err := w.writeMembers(node, map[string]bool{}, depth)
		w.close('}')
		return err
	case yaml.SequenceNode:
		w.out = append(w.out, '[')
		for _, item := range node.Content {
			if err := w.write(item, depth+1); err != nil {
				return err
			}
			w.out = append(w.out, ',')
		}
		w.close(']')
	default:
		w.writeScalar(node)
	}
	return nil
}

func (w *jsonWriter) close(bracket byte) {
	w.out = append(bytes.TrimSuffix(w.out, []byte(",")), bracket)
}

// writeScalar writes a number or boolean as it was typed, and as text where JSON has no such spelling.
func (w *jsonWriter) writeScalar(node *yaml.Node) {
	switch tag := node.ShortTag(); {
	case tag == "!!null":
		w.out = append(w.out, "null"...)
	case (tag == "!!int" || tag == "!!float" || tag == "!!bool") && jsonLiteral.MatchString(node.Value):
		w.out = append(w.out, node.Value...)
	default:
		w.writeString(node.Value)
	}
}

// jsonLiteral leaves out exponents, which in a manifest are more often commits than numbers.
var jsonLiteral = regexp.MustCompile(`^(?:true|false|-?(?:0|[1-9]\d{0,17})(?:\.\d+)?)$`)

func (w *jsonWriter) writeString(s string) {
	w.out, _ = jsontext.AppendQuote(w.out, s) // invalid UTF-8 is replaced, which is all the error says
}

// writeMembers writes a mapping's own keys, and then those of its merge keys that are not yet written.
func (w *jsonWriter) writeMembers(mapping *yaml.Node, written map[string]bool, depth int) error {
	var merged []*yaml.Node
	own := map[string]bool{}
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		key, value := mapping.Content[i], mapping.Content[i+1]
		if err := w.spend(key, depth); err != nil {
			return err
		}
		switch {
		case key.ShortTag() == "!!merge":
			merged = append(merged, value)
		// Two outputs appended with no --- between them would lose the first without a word.
		case own[key.Value] && depth == 0 && (key.Value == "kind" || key.Value == "apiVersion"):
			return fmt.Errorf("line %d: %s appears twice; is a --- missing between two documents?", key.Line, key.Value)
		case own[key.Value] || !written[key.Value]:
			own[key.Value], written[key.Value] = true, true
			w.writeString(key.Value)
			w.out = append(w.out, ':')
			if err := w.write(value, depth+1); err != nil {
				return err
			}
			w.out = append(w.out, ',')
		}
	}
	return w.merge(merged, written, depth+1)
}

func (w *jsonWriter) merge(sources []*yaml.Node, written map[string]bool, depth int) error {
	for _, source := range sources {
		err := w.spend(source, depth)
		switch {
		case err != nil:
		case source.Kind == yaml.AliasNode:
			err = w.merge([]*yaml.Node{source.Alias}, written, depth+1)
		case source.Kind == yaml.SequenceNode:
			err = w.merge(source.Content, written, depth+1)
		case source.Kind == yaml.MappingNode:
			err = w.writeMembers(source, written, depth)
		default:
			err = fmt.Errorf("line %d: only a mapping can be merged with <<", source.Line)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
