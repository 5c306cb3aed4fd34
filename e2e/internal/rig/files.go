package rig

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
)

// File writes a file, which may be a script to run, in a folder that lasts as long as the test.
func File(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

// Decode reads the JSON that a program printed.
func Decode[T any](t testing.TB, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %.600s", err, text)
	}
	return value
}

// ReadJSON is Decode for a file.
func ReadJSON[T any](t testing.TB, path string) T {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return Decode[T](t, string(content))
}
