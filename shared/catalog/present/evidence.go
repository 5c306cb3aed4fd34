package present

import (
	"regexp"
	"strings"
)

// MaxEvidenceBytes bounds a message that is quoted in passing.
const MaxEvidenceBytes = 160

// keyWords are those in which a message says what went wrong, as against what was being done.
var keyWords = regexp.MustCompile(`(?i)not found|no such|unknown|refused|denied|unauthorized|forbidden|exceeded|time(d )?out|expired|invalid|` +
	`insufficient|untolerated|didn't match|no space|out of memory|no endpoints|x509|too ?many`)

// Shorten cuts a message, which its collector has masked already, to about so many bytes. Errors are
// wrapped from the outside in, so it keeps the start and the last key word, or else the end.
func Shorten(message string, bytes int) string {
	if len(message) <= bytes {
		return message
	}
	// The scheduler ends with what preemption could not do, which is never the cause.
	if message, _, _ = strings.Cut(message, " preemption: "); len(message) <= bytes {
		return message
	}
	head, end := bytes/3, len(message)
	if found := keyWords.FindAllStringIndex(message, -1); found != nil {
		end = min(end, found[len(found)-1][1]+head)
	}
	cut := message[:bytes]
	if end > bytes {
		cut = message[:head] + "…" + message[end-(bytes-head):end]
	}
	if end < len(message) {
		cut += "…"
	}
	return strings.ToValidUTF8(cut, "")
}
