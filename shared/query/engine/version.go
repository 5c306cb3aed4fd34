package engine

import (
	"regexp"
	"strconv"
	"strings"
)

// A commit's hash may start with digits too, so only punctuation may follow a version's numbers.
var (
	versionShape = regexp.MustCompile(`^[vV]?([0-9]{1,18}(?:\.[0-9]{1,18}){0,3})([-+_.~].*)?$`)
	digitRun     = regexp.MustCompile(`[0-9]+`)
)

// versionParts splits v1.30.2-eks-1 into its numbers and what follows them.
func versionParts(text string) (parts []int, suffix string) {
	match := versionShape.FindStringSubmatch(text)
	if match == nil {
		return nil, text
	}
	for part := range strings.SplitSeq(match[1], ".") {
		n, _ := strconv.Atoi(part)
		parts = append(parts, n)
	}
	return parts, match[2]
}

// versionKey sorts, byte by byte, what is no version first, then 1.9, 1.10-rc.2, 1.10-rc.10 and 1.10.
func versionKey(text string) string {
	parts, suffix := versionParts(text)
	if parts == nil {
		return "0" + naturalKey(text)
	}
	key := "1"
	for _, part := range parts {
		key += naturalKey(strconv.Itoa(part))
	}
	return key + suffixKey(suffix)
}

// suffixKey puts a pre-release before its release, and both before any further number.
func suffixKey(suffix string) string {
	if strings.HasPrefix(suffix, "-") {
		return "!" + naturalKey(suffix)
	}
	return "#" + naturalKey(suffix)
}

// naturalKey puts its length before each number, so that numbers within text sort by value.
func naturalKey(text string) string {
	return digitRun.ReplaceAllStringFunc(text, func(digits string) string {
		digits = strings.TrimLeft(digits, "0")
		return string(rune('0'+len(digits))) + digits
	})
}
