package cli

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// keepSecret returns what a private file holds, after creating it with fresh if there is none.
// Of processes that race to create it, all get the winner's.
func keepSecret(path, fresh string) (string, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if err := placeSecret(path, fresh, os.Link); err != nil && !errors.Is(err, fs.ErrExist) {
			return "", err
		}
	}
	return readSecret(path)
}

func readSecret(path string) (string, error) {
	content, err := os.ReadFile(path)
	return strings.TrimSpace(string(content)), err
}

// placeSecret writes a file that only the user can read, and then gives it its name, so that it is never seen half written.
func placeSecret(path, secret string, name func(from, to string) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".draft-")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.WriteString(secret + "\n")
	if err := errors.Join(err, draft.Close()); err != nil {
		return err
	}
	return name(draft.Name(), path)
}
