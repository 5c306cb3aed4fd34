package repository

import (
	"regexp"
	"strings"
)

var globSyntax = strings.NewReplacer(`\*\*/`, `(?:.*/)?`, `\*\*`, `.*`, `\*`, `[^/]*`, `\?`, `[^/]`)

// globExpression turns a pattern with *, ** and ? into an unanchored regular expression.
func globExpression(pattern string) string { return globSyntax.Replace(regexp.QuoteMeta(pattern)) }
