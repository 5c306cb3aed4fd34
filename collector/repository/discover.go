package repository

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/rollcall/rollcall/shared/model/redact"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// maxEntities is several times the largest Backstage catalogs, users included.
const maxEntities = 100_000

var backstageVersion = regexp.MustCompile(`(?m)^[\s{]*["']?apiVersion["']?\s*:\s*["']?(?:\w+\.)?backstage\.io/`)

// placeholderName marks the skeleton of a software template, or a chart's template: neither describes a service yet.
var placeholderName = regexp.MustCompile(`(?m)^metadata:\s*\n\s+name:.*\{\{`)

// readDescriptors reads each catalog-info file and what its Locations name, then any other YAML
// file with a Backstage apiVersion. The order decides which of two like names is kept.
func (l *loader) readDescriptors(paths []string) {
	for _, file := range paths {
		if isCatalogInfo(file) {
			l.readDescriptorFile(file, paths)
		}
	}
	for _, file := range paths {
		if !isYAML(file) || l.seen[file] {
			continue
		}
		if text, err := l.read(file); err != nil {
			l.skip(file, "%v", err)
		} else if backstageVersion.Match(text) {
			l.readDescriptorFile(file, paths)
		}
	}
}

func (l *loader) readDescriptorFile(file string, paths []string) {
	if resolved, err := l.resolve(file); err == nil {
		file = resolved
	}
	if l.seen[file] {
		return
	}
	l.seen[file] = true
	text, err := l.read(file)
	if err != nil {
		l.skip(file, "%v", err)
		return
	}
	if placeholderName.Match(text) {
		l.skip(file, "it is a template: metadata.name holds a placeholder")
		return
	}
	if len(bytes.TrimSpace(text)) == 0 {
		l.skip(file, "it is empty")
	}
	for _, location := range l.addDocuments(file, text) {
		for _, target := range slices.Concat(location.Spec.Target, location.Spec.Targets) {
			files, err := l.targetFiles(file, target, paths)
			if err != nil && (location.Spec.Presence != "optional" || !errors.Is(err, fs.ErrNotExist)) {
				l.skip(file, "Location target %s: %v", redact.URL(target), err)
			}
			for _, found := range files {
				l.readDescriptorFile(found, paths)
			}
		}
	}
}

// targetFiles finds what a Location's target names, relative to the file that holds the Location.
func (l *loader) targetFiles(from, target string, paths []string) ([]string, error) {
	if strings.Contains(target, "://") {
		return nil, errors.New("remote Locations are not fetched")
	}
	target = strings.ReplaceAll(strings.TrimPrefix(strings.TrimSpace(target), "file:"), `\`, "/")
	name := path.Join(path.Dir(from), target)
	if path.IsAbs(target) || !fs.ValidPath(name) {
		return nil, errors.New("it is outside the repository")
	}
	if !strings.ContainsAny(name, "*?") {
		if _, err := l.resolve(name); err != nil {
			return nil, withoutPath(err)
		}
		return []string{name}, nil
	}
	pattern, err := regexp.Compile("^" + globExpression(name) + "$")
	if err != nil {
		return nil, err
	}
	var files []string
	for _, file := range paths {
		if !isMarkdown(file) && pattern.MatchString(file) {
			files = append(files, file)
		}
	}
	if files == nil {
		return nil, fs.ErrNotExist
	}
	return files, nil
}

// addDocuments adds a file's entities and returns its Locations.
func (l *loader) addDocuments(file string, text []byte) (locations []*descriptor) {
	for doc := range documents(text) {
		if doc.err != nil {
			l.report(snapshot.InvalidDescriptor, file, 0, "%v", doc.err)
			continue
		}
		nodes := entityNodes(doc.node)
		for i, node := range nodes {
			line := doc.offset + node.Line
			d, err := decodeDescriptor(node)
			switch {
			case err != nil:
			case d.Kind == locationKind:
				locations = append(locations, d)
			case !l.repository.Export && !slices.Contains(standardKinds, d.Kind) && !strings.Contains(d.APIVersion, "backstage"):
				l.report(snapshot.Skipped, file, line, "%s %s is not a Backstage kind", d.APIVersion, d.Kind)
			default:
				err = l.addEntity(d, file, line)
			}
			if err != nil && line == 0 && len(nodes) > 1 {
				l.report(snapshot.InvalidDescriptor, file, line, "item %d: %v", i+1, doc.explain(err))
			} else if err != nil {
				l.report(snapshot.InvalidDescriptor, file, line, "%v", doc.explain(err))
			}
		}
	}
	return locations
}

// entityNodes unwraps the two shapes of Backstage's catalog API: a list, and a page with "items".
func entityNodes(node *yaml.Node) []*yaml.Node {
	if node = cmp.Or(field(node, "items"), node); node.Kind == yaml.SequenceNode {
		return node.Content
	}
	return []*yaml.Node{node}
}

func (l *loader) addEntity(d *descriptor, file string, line int) error {
	entity, err := d.entity(file)
	if err != nil {
		return err
	}
	entity.Exported = l.repository.Export
	if first, taken := l.entities[entity.Ref]; taken {
		l.report(snapshot.DuplicateName, file, line, "%s is already described in %s, which is kept", entity.Ref, first.File)
	} else if len(l.entities) >= maxEntities {
		l.report(snapshot.Skipped, file, line, "%s is past the limit of %d entities", entity.Ref, maxEntities)
	} else {
		l.entities[entity.Ref] = entity
	}
	return nil
}
