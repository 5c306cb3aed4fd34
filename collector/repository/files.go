package repository

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// maxFileBytes is above any descriptor or page that a person wrote.
	maxFileBytes = 1 << 20
	// maxEntries stops a walk that was pointed at a whole disk.
	maxEntries = 1_000_000
	// maxLinkHops ends a loop of symbolic links.
	maxLinkHops = 8
)

var (
	// foreignFolders hold other people's code, or fixtures that describe nothing real.
	foreignFolders = []string{"node_modules", "vendor", "third_party", "site-packages", "testdata", "__fixtures__"}
	// Of the hidden folders, only these are read.
	hiddenFoldersRead = []string{".backstage", ".github", ".gitlab"}

	errLeaves = errors.New("a symbolic link that leaves the repository")
)

// list returns the YAML and Markdown files, the shallowest first.
func (l *loader) list() ([]string, error) {
	var paths []string
	entries := 0
	err := fs.WalkDir(l.files, ".", func(name string, entry fs.DirEntry, err error) error {
		if entries++; entries > maxEntries {
			return fmt.Errorf("more than %d files: name the repository's own folder", maxEntries)
		}
		switch {
		case name == ".":
			return err
		case err != nil:
			l.skip(name, "%v", withoutPath(err))
		case entry.IsDir():
			if l.ignored[name] || passOver(entry.Name()) {
				return fs.SkipDir
			}
		case l.ignored[name]:
		case entry.Type()&fs.ModeSymlink != 0:
			target, err := l.resolve(name)
			if err != nil {
				l.skip(name, "%v", withoutPath(err))
			} else if wanted(name) && !wanted(target) {
				// A target that is wanted is read under its own name.
				paths = append(paths, name)
			}
		case wanted(name):
			paths = append(paths, name)
		}
		return nil
	})
	slices.SortStableFunc(paths, func(a, b string) int { return cmp.Compare(strings.Count(a, "/"), strings.Count(b, "/")) })
	return paths, err
}

func passOver(folder string) bool {
	return slices.Contains(foreignFolders, folder) ||
		strings.HasPrefix(folder, ".") && !slices.Contains(hiddenFoldersRead, folder)
}

func wanted(name string) bool { return isYAML(name) || isMarkdown(name) || isCatalogInfo(name) }

func hasExtension(name string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(path.Ext(name)))
}

func isYAML(name string) bool { return hasExtension(name, ".yaml", ".yml") }

func isMarkdown(name string) bool { return hasExtension(name, ".md", ".markdown", ".mdx") }

func isCatalogInfo(name string) bool {
	return strings.EqualFold(stem(name), "catalog-info") && hasExtension(name, ".yaml", ".yml", ".json")
}

func stem(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }

// resolve follows the symbolic links in each part of name, and refuses to end up outside the
// repository or in what git keeps to itself.
func (l *loader) resolve(name string) (string, error) {
	resolved, rest := ".", strings.Split(name, "/")
	for hops := 0; len(rest) > 0; {
		next := path.Join(resolved, rest[0])
		rest = rest[1:]
		if !fs.ValidPath(next) {
			return "", errLeaves
		}
		if l.ignored[next] || strings.EqualFold(path.Base(next), ".git") {
			return "", errors.New("it leads to a file that git does not track")
		}
		info, err := fs.Lstat(l.files, next)
		if err != nil {
			return "", err
		}
		if info.Mode()&fs.ModeSymlink == 0 {
			resolved = next
			continue
		}
		target, err := fs.ReadLink(l.files, next)
		if err != nil {
			return "", err
		}
		if path.IsAbs(target) {
			return "", errLeaves
		}
		if hops++; hops > maxLinkHops {
			return "", errors.New("a loop of symbolic links")
		}
		rest = append(strings.Split(target, "/"), rest...)
	}
	return resolved, nil
}

// read returns a file of the repository as text.
func (l *loader) read(name string) ([]byte, error) {
	name, err := l.resolve(name)
	if err != nil {
		return nil, withoutPath(err)
	}
	// Opening a named pipe would wait for ever.
	if info, err := fs.Stat(l.files, name); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("not a regular file")
	}
	file, err := l.files.Open(name)
	if err != nil {
		return nil, withoutPath(err)
	}
	defer file.Close()
	return readText(file, maxFileBytes)
}

// readText gives UTF-8 with LF line ends.
func readText(r io.Reader, limit int) ([]byte, error) {
	raw, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	if err != nil {
		return nil, withoutPath(err)
	}
	if len(raw) > limit {
		return nil, fmt.Errorf("larger than %d MiB", limit>>20)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), raw)
	if err != nil {
		return nil, err
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, errors.New("binary, or UTF-16 with no byte order mark: save it as UTF-8")
	}
	return bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n")), nil
}

// withoutPath keeps this machine's paths out of what is pushed.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
