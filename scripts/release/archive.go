package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"os"
	"strings"
	"time"
)

const (
	readable   fs.FileMode = 0o644
	executable fs.FileMode = 0o755
)

// fileTime is every file's time, so that an archive depends on its content alone.
var fileTime = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

// file is an entry of an archive. A name that ends in a slash is a folder.
type file struct {
	name    string
	content []byte
	mode    fs.FileMode
}

// readTree reads those of the named files and folders under dir that exist.
func readTree(dir string, names ...string) (files []file, err error) {
	tree := os.DirFS(dir)
	for _, name := range names {
		err := fs.WalkDir(tree, name, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			content, err := fs.ReadFile(tree, name)
			files = append(files, file{name, content, readable})
			return err
		})
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return files, nil
}

func tarred(files []file) ([]byte, error) {
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	for _, f := range files {
		header := tar.Header{Typeflag: tar.TypeReg, Name: f.name, Size: int64(len(f.content)), Mode: int64(f.mode), ModTime: fileTime}
		if strings.HasSuffix(f.name, "/") {
			header.Typeflag = tar.TypeDir
		}
		if err := writer.WriteHeader(&header); err != nil {
			return nil, err
		}
		if _, err := writer.Write(f.content); err != nil {
			return nil, err
		}
	}
	err := writer.Close()
	return archive.Bytes(), err
}

func gzipped(content []byte) ([]byte, error) {
	var compressed bytes.Buffer
	writer := gzip.NewWriter(&compressed)
	_, err := writer.Write(content)
	err = errors.Join(err, writer.Close())
	return compressed.Bytes(), err
}

func tarGzip(files []file) ([]byte, error) {
	archive, err := tarred(files)
	if err != nil {
		return nil, err
	}
	return gzipped(archive)
}

func zipped(files []file) ([]byte, error) {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for _, f := range files {
		header := zip.FileHeader{Name: f.name, Method: zip.Deflate, Modified: fileTime}
		header.SetMode(f.mode)
		entry, err := writer.CreateHeader(&header)
		if err != nil {
			return nil, err
		}
		if _, err := entry.Write(f.content); err != nil {
			return nil, err
		}
	}
	err := writer.Close()
	return archive.Bytes(), err
}
