package redact

import "strings"

const maxURL = 512

// URL returns the address of a repository or server without its credentials, query and fragment.
// It takes git's user@host:path form too. It does not parse, because a password with a stray
// character in it is just what makes a URL unparsable.
func URL(address string) string {
	scheme, rest, found := strings.Cut(strings.TrimSpace(address), "://")
	if found {
		scheme += "://"
	} else {
		scheme, rest = "", scheme
	}
	rest, digest, pinned := strings.Cut(rest, "@sha256:")
	if at := strings.LastIndex(rest, "@"); at >= 0 && isUserinfo(rest[:at]) {
		rest = rest[at+1:]
	}
	if pinned {
		rest += "@sha256:" + digest
	}
	if end := strings.IndexAny(rest, "?#"); end >= 0 {
		rest = rest[:end]
	}
	return Text(scheme+rest, maxURL)
}

// isUserinfo tells what stands before an @ from git's fixed user and from a host with a path.
func isUserinfo(s string) bool {
	first, _, hasPath := strings.Cut(s, "/")
	if !hasPath {
		return s != "git"
	}
	return strings.ContainsAny(first, ":@") && !hostPortAndPath.MatchString("://"+s+"@")
}
