package backstage

import (
	"net/url"
	"regexp"
	"strings"
)

var scpLike = regexp.MustCompile(`^(?:[^@/:]+@)?([^@/:]+):(.*)$`)

// RemoteKey is equal for the ssh and https spellings of one git repository: "host/path" in lower
// case, with no user, port or ".git".
func RemoteKey(remote string) string {
	remote = strings.ToLower(strings.TrimSpace(remote))
	host, path := "", remote
	if strings.Contains(remote, "://") {
		parsed, err := url.Parse(remote)
		if err != nil {
			return ""
		}
		host, path = parsed.Hostname(), parsed.Path
	} else if match := scpLike.FindStringSubmatch(remote); match != nil {
		host, path = match[1], match[2]
	}
	path = strings.TrimSuffix(strings.Trim(path, "/"), ".git")
	// Some hosts serve ssh under another name, or https under a longer path.
	for _, prefix := range []string{"www.", "ssh.", "altssh."} {
		host = strings.TrimPrefix(host, prefix)
	}
	if host == "dev.azure.com" {
		path = strings.Replace(strings.TrimPrefix(path, "v3/"), "/_git/", "/", 1)
	}
	if strings.Count(path, "/") == 2 {
		path = strings.TrimPrefix(path, "scm/") // Bitbucket Data Center
	}
	return strings.Trim(host+"/"+path, "/")
}

var browsePath = regexp.MustCompile(`^(https?://[^/]+/[^/]+/.+?)(?:/-)?/(?:blob|tree|src|raw)/[^/]+(?:/(.*))?$`)

// SplitFileURL takes a link to a file on GitHub, GitLab or Bitbucket apart into the repository's
// URL and the file's path. Any other URL comes back whole, with no path.
func SplitFileURL(link string) (remote, path string) {
	link, _, _ = strings.Cut(link, "#")
	link, _, _ = strings.Cut(link, "?")
	match := browsePath.FindStringSubmatch(link)
	if match == nil {
		return link, ""
	}
	path, err := url.PathUnescape(match[2])
	if err != nil {
		return link, ""
	}
	return match[1], path
}
