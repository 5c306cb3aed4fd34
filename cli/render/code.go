package render

import (
	"regexp"
	"strings"

	"github.com/rollcall/rollcall/shared/query"
)

// isCode reports whether a value is there to be copied, and so must stay whole on one line.
func (v value) isCode() bool { return v.code() != "" }

// code spells a call that a reply suggests as a command line, and a patch as JSON.
func (v value) code() string {
	switch {
	case v.shape == scalarShape && (v.key == "command" || strings.HasPrefix(v.text, "kubectl ")) && !strings.Contains(v.text, "\n"):
		return v.text
	case v.shape != objectShape:
		return ""
	case v.key == "patch":
		return string(v.raw)
	case v.get("from").text != "":
		if _, err := query.Decode(v.raw); err == nil {
			return "rollcall query " + ShellWord(string(v.raw))
		}
	case v.get("root").text != "" && v.get("id").text != "":
		if fetch, err := query.DecodeFetch(v.raw); err == nil {
			return fetchCommandLine(fetch)
		}
	}
	return ""
}

func fetchCommandLine(fetch query.Fetch) string {
	words := []string{"rollcall fetch", ShellWord(fetch.Root), ShellWord(fetch.ID)}
	for _, flag := range [][2]string{
		{"--detail", fetch.Detail}, {"--cluster", fetch.Cluster}, {"--namespace", fetch.Namespace}, {"--environment", fetch.Environment},
	} {
		if flag[1] != "" {
			words = append(words, flag[0], ShellWord(flag[1]))
		}
	}
	return strings.Join(words, " ")
}

var plainWord = regexp.MustCompile(`^[\w@/][\w@/.:=,+-]*$`)

// ShellWord quotes text for a shell, if it needs that.
func ShellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
