package dump

import (
	"bytes"
	"fmt"
)

// withoutLogs takes out what kubectl cluster-info dump prints between its lists: each container's
// log, and a last line of its own. It works in place, and keeps the line numbers.
func withoutLogs(text []byte) ([]byte, error) {
	const start, end, trailer = "==== START logs for ", "==== END logs for ", "\nCluster info dumped to "
	kept, rest := text[:0], text
	for {
		at := bytes.Index(rest, []byte("\n"+start))
		if at < 0 {
			break
		}
		kept, rest = append(kept, rest[:at+1]...), rest[at+1:]
		heading, _, _ := bytes.Cut(rest[len(start):], []byte("\n"))
		// A log need not end with a newline, and may quote another's marker.
		closing := append([]byte(end), bytes.TrimSpace(heading)...)
		length := bytes.Index(rest, closing)
		if length < 0 {
			return nil, fmt.Errorf("line %d: the file is cut off in a container's log", bytes.Count(kept, []byte("\n"))+1)
		}
		kept, rest = append(kept, bytes.Repeat([]byte("\n"), bytes.Count(rest[:length], []byte("\n")))...), rest[length+len(closing):]
	}
	if at := bytes.LastIndex(rest, []byte(trailer)); at >= 0 && bytes.Count(bytes.TrimSpace(rest[at:]), []byte("\n")) == 0 {
		rest = rest[:at]
	}
	if len(kept) == 0 {
		return rest, nil
	}
	return append(kept, rest...), nil
}
