package dump

import (
	"archive/tar"
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

func isArchive(file string) bool {
	return slices.ContainsFunc([]string{".tar.gz", ".tgz", ".tar"}, func(end string) bool { return strings.HasSuffix(strings.ToLower(file), end) })
}

// readArchive reads a tar file as a stream. Nothing is unpacked, so its paths and links lead nowhere.
// An archive that is itself broken is refused, as any file is that is named alone.
func (l *loader) readArchive(archive string) error {
	f, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer f.Close()
	var stream io.Reader = bufio.NewReader(f)
	if !strings.HasSuffix(strings.ToLower(archive), ".tar") {
		stream, err = gzip.NewReader(stream)
	}
	if err == nil {
		err = l.readMembers(archive, &io.LimitedReader{R: stream, N: int64(l.limits.archive) + 1})
	}
	if _, tooLarge := errors.AsType[limitError](err); tooLarge {
		return fmt.Errorf("%s: %w; unpack it, and name the folder", archive, err)
	}
	if err != nil {
		return fmt.Errorf("%s: not a whole tar archive: %w", archive, err)
	}
	return nil
}

type limitError struct{ error }

func (l *loader) readMembers(archive string, stream *io.LimitedReader) error {
	tooLarge := limitError{fmt.Errorf("an archive may unpack to at most %d bytes", l.limits.archive)}
	members := tar.NewReader(stream)
	for count := 1; ; count++ {
		before := stream.N
		header, err := members.Next()
		if errors.Is(err, io.EOF) {
			// Two empty blocks end an archive. Without them it was cut between two members.
			if before-stream.N < 2*512 {
				return io.ErrUnexpectedEOF
			}
			_, err = io.Copy(io.Discard, stream) // gzip's checksum comes last
		}
		switch {
		case stream.N == 0 || header != nil && header.Size >= stream.N:
			return tooLarge
		case header == nil:
			return err
		case count > l.limits.members:
			return limitError{fmt.Errorf("an archive may have at most %d members", l.limits.members)}
		}
		file := archive + "/" + strings.TrimPrefix(header.Name, "./")
		if header.FileInfo().IsDir() || !l.wants(file, header.Name, header.Typeflag == tar.TypeReg) {
			if _, err := io.Copy(io.Discard, io.LimitReader(members, header.Size)); err != nil {
				return err
			}
			continue
		}
		if header.Size > int64(l.limits.member) {
			return limitError{fmt.Errorf("a YAML or JSON file in an archive may have at most %d bytes", l.limits.member)}
		}
		text, err := l.read(file, members, header.FileInfo())
		if err != nil {
			return err
		}
		l.parseMember(file, text, nil)
	}
}
