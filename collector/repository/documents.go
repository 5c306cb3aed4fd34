package repository

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// maxKeys bounds one mapping, because the YAML library compares each key with every other.
const maxKeys = 2000

// document is one YAML document of a file, or the whole of a JSON file.
type document struct {
	node *yaml.Node
	err  error
	// offset is the number of the file's lines before it.
	offset int
}

var (
	documentStart = regexp.MustCompile(`(?m)^---(?:[ \t]|$)`)
	directive     = regexp.MustCompile(`(?m)^%YAML .*$`)
	lineNumber    = regexp.MustCompile(`line \d+`)
	goType        = regexp.MustCompile(`cannot unmarshal !!(\w+)(?: \x60.*?\x60)? into (\[\]|map|struct|repository\.|)[^;]*`)
)

// slips are the usual causes of a syntax error, which the parser's own message does not name.
var slips = []struct {
	sign  *regexp.Regexp
	cause string
}{
	{regexp.MustCompile(`(?m)^ *\t[ \t]*[^\s#]`), "YAML cannot be indented with tabs"},
	{regexp.MustCompile(`(?m)(:|^ *)\x{A0}`), "a no-break space stands where a space belongs"},
	{regexp.MustCompile("(?m)^```"), "remove the Markdown fence around it"},
	{regexp.MustCompile(`(?m)^\s*(//|/\*)`), "comments start with #, and JSON has none"},
	{regexp.MustCompile(`(?m)^<{7} `), "it holds a merge conflict"},
}

// documents parses each document alone, so that a syntax error in one costs no other.
func documents(text []byte) iter.Seq[document] {
	return func(yield func(document) bool) {
		if start := bytes.TrimSpace(text); bytes.HasPrefix(start, []byte("{")) || bytes.HasPrefix(start, []byte("[")) {
			if values, err := jsonValues(text); err == nil {
				for _, value := range values {
					if !yield(document{node: value}) {
						return
					}
				}
				return
			} else if yaml.Unmarshal(text[:min(len(text), maxFileBytes)], new(yaml.Node)) != nil {
				yield(document{err: err})
				return
			}
		}
		text = directive.ReplaceAll(text, nil)
		start, offset := 0, 0
		for _, end := range append(documentStart.FindAllIndex(text, -1), []int{len(text)}) {
			part := text[start:end[0]]
			if doc := parseYAML(part, offset); (doc.node != nil || doc.err != nil) && !yield(doc) {
				return
			}
			start, offset = end[0], offset+bytes.Count(part, []byte("\n"))
		}
	}
}

func parseYAML(text []byte, offset int) document {
	doc := document{offset: offset}
	var root yaml.Node
	if err := yaml.Unmarshal(text, &root); err != nil {
		doc.err = doc.explain(err)
		for _, slip := range slips {
			if slip.sign.Match(text) {
				doc.err = fmt.Errorf("%w (%s)", doc.err, slip.cause)
			}
		}
	} else if len(root.Content) > 0 && root.Content[0].Tag != "!!null" {
		doc.node = root.Content[0]
	}
	return doc
}

// explain rewords the YAML library's error with the file's line numbers and without Go's types.
func (d document) explain(err error) error {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	if typeErr, ok := errors.AsType[*yaml.TypeError](err); ok {
		message = strings.Join(typeErr.Errors, "; ")
	}
	message = goType.ReplaceAllStringFunc(message, func(found string) string {
		match := goType.FindStringSubmatch(found)
		shapes := map[string]string{"seq": "a list", "[]": "a list", "map": "a mapping", "struct": "a mapping", "repository.": "a mapping"}
		shape := func(key string) string {
			if name, ok := shapes[key]; ok {
				return name
			}
			return "a single value"
		}
		return shape(match[1]) + " stands where " + shape(match[2]) + " belongs"
	})
	message = strings.ReplaceAll(message, "line 0: ", "") // JSON values have no lines.
	return errors.New(lineNumber.ReplaceAllStringFunc(message, func(found string) string {
		line, _ := strconv.Atoi(strings.TrimPrefix(found, "line "))
		return "line " + strconv.Itoa(line+d.offset)
	}))
}

// jsonValues reads JSON with its own parser, since YAML refuses some of JSON's tabs and escapes.
func jsonValues(text []byte) ([]*yaml.Node, error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var values []*yaml.Node
	for decoder.More() {
		var value any
		if err := decoder.Decode(&value); err != nil {
			if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
				before := text[:min(int(syntax.Offset), len(text))]
				return nil, fmt.Errorf("line %d: not valid JSON: %w", bytes.Count(before, []byte("\n"))+1, err)
			}
			return nil, fmt.Errorf("not valid JSON: %w", err)
		}
		values = append(values, jsonNode(value))
	}
	return values, nil
}

func jsonNode(value any) *yaml.Node {
	switch value := value.(type) {
	case nil:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}
	case map[string]any:
		node := &yaml.Node{Kind: yaml.MappingNode, Tag: "!!map"}
		for key, item := range value {
			node.Content = append(node.Content, jsonNode(key), jsonNode(item))
		}
		return node
	case []any:
		node := &yaml.Node{Kind: yaml.SequenceNode, Tag: "!!seq"}
		for _, item := range value {
			node.Content = append(node.Content, jsonNode(item))
		}
		return node
	default:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: fmt.Sprint(value)}
	}
}

// field is the value under a mapping's key, or nil.
func field(node *yaml.Node, key string) *yaml.Node {
	for i := 0; node.Kind == yaml.MappingNode && i+1 < len(node.Content); i += 2 {
		if node.Content[i].Value == key {
			return node.Content[i+1]
		}
	}
	return nil
}

func tooWide(node *yaml.Node) bool {
	return node.Kind == yaml.MappingNode && len(node.Content) > 2*maxKeys || slices.ContainsFunc(node.Content, tooWide)
}
