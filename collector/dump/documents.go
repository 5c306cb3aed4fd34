package dump

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// limits are set above what a real cluster's dump needs.
type limits struct {
	// file and yamlFile are in bytes. Parsing YAML takes many times the file's size in memory.
	file, yamlFile int
	// listDepth is how many lists may lie around an object.
	listDepth int
	// aliasGrowth is how many times its size a YAML file may grow to, with its aliases written out.
	aliasGrowth int
	// archive is the bytes that one unpacks to, logs and all. member is those of a file in it that is read.
	archive, member int
	members         int
	kinds           int
}

var defaultLimits = limits{
	file: 1 << 30, yamlFile: 256 << 20, listDepth: 8, aliasGrowth: 50,
	archive: 4 << 30, member: 256 << 20, members: 200_000, kinds: 5000,
}

// readText returns a file as UTF-8. It may be a pipe, so its size is checked as it is read too.
func readText(content io.Reader, size int64, limit int) ([]byte, error) {
	tooLarge := fmt.Errorf("a file may have at most %d bytes; split it, by namespace or by kind", limit)
	if size > int64(limit) {
		return nil, tooLarge
	}
	buffer := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	decoded := transform.NewReader(content, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	if _, err := buffer.ReadFrom(io.LimitReader(decoded, int64(limit)+1)); err != nil {
		return nil, err
	}
	if buffer.Len() > limit {
		return nil, tooLarge
	}
	return buffer.Bytes(), nil
}

// eachDocument gives each of a file's documents as JSON.
func (l limits) eachDocument(file string, text []byte, visit func([]byte) error) error {
	text, err := withoutLogs(text)
	if err != nil {
		return err
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return errors.New("not text: it is binary, compressed, or UTF-16 with no byte order mark")
	}
	documents, err := splitJSON(text)
	if err != nil {
		// YAML may begin as JSON does, but a file that is named as JSON is held to it.
		if strings.Contains(strings.ToLower(filepath.Ext(file)), "json") {
			return err
		}
		return l.eachYAML(text, visit)
	}
	for _, document := range documents {
		if err := visit(document); err != nil {
			return err
		}
	}
	return nil
}

// splitJSON finds the values of a file, of which there are several when outputs were appended.
func splitJSON(text []byte) ([][]byte, error) {
	var documents [][]byte
	dec := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true))
	for {
		value, err := dec.ReadValue()
		if errors.Is(err, io.EOF) {
			return documents, nil
		}
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			before := text[:min(int(syntax.ByteOffset), len(text))]
			line, column := bytes.Count(before, []byte("\n"))+1, len(before)-bytes.LastIndexByte(before, '\n')
			return nil, fmt.Errorf("line %d, column %d: not valid JSON: %w", line, column, syntax.Err)
		}
		if err != nil {
			return nil, err
		}
		end := int(dec.InputOffset())
		documents = append(documents, text[end-len(value):end])
	}
}
