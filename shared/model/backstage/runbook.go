package backstage

import (
	"path"
	"regexp"
	"strings"
)

var (
	runbookAffix = regexp.MustCompile(`[-_.]?(run|play)[-_]?books?[-_.]?`)
	docsFolder   = regexp.MustCompile(`(?i)(^|/)(docs?|ops|(run|play)books?)$`)
)

// RunbookSubject reads runbooks/checkout.md as being about the name "checkout", and
// checkout/docs/runbook.md as about that name and the folder "checkout".
func RunbookSubject(file string) (name, folder string) {
	name = runbookAffix.ReplaceAllString(strings.ToLower(strings.TrimSuffix(path.Base(file), path.Ext(file))), "")
	if name != "" && name != "readme" && name != "index" {
		return name, ""
	}
	folder = path.Dir(file)
	for docsFolder.MatchString(folder) {
		folder = path.Dir(folder)
	}
	return strings.ToLower(path.Base(folder)), folder
}
