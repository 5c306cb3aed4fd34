package query

import (
	"regexp"
	"strings"
)

var filterOps = map[string]Op{
	"=": Eq, "==": Eq, "!=": Ne, ">": Gt, ">=": Gte, "<": Lt, "<=": Lte, "~": Contains, "^=": Prefix,
	"in": In, "notin": NotIn, "not_in": NotIn, "not in": NotIn, "contains": Contains, "prefix": Prefix,
}

var (
	bareTerm     = regexp.MustCompile(`^(!?)\s*([\w./-]+)$`)
	comparedTerm = regexp.MustCompile(`(?is)^([\w./-]+)(?:\s*(==|!=|>=|<=|\^=|[=<>~])|\s+(in|not[_ ]?in|contains|prefix)\b)\s*(.*)$`)
)

// ParseFilter reads terms in the style of kubectl's selectors: "a=1,b!=2,c in (3,4),d>5,!e".
func ParseFilter(filter string) (Where, error) {
	if strings.HasPrefix(strings.TrimSpace(filter), "{") {
		return Where{}, Errorf(InvalidQuery, "where", "the condition starts like a JSON object but is not valid JSON")
	}
	pieces, err := splitAtCommas(filter)
	if err != nil {
		return Where{}, err
	}
	if len(pieces) > MaxTerms {
		return Where{}, errTooManyTerms()
	}
	var where Where
	for _, piece := range pieces {
		term, err := parseTerm(piece)
		if err != nil {
			return Where{}, err
		}
		where.Terms = append(where.Terms, term)
	}
	return where, nil
}

func parseTerm(text string) (Term, error) {
	if match := bareTerm.FindStringSubmatch(text); match != nil {
		present := "true"
		if match[1] == "!" {
			present = "false"
		}
		return Term{Field: match[2], Op: Exists, Values: []string{present}, Bare: true}, nil
	}
	match := comparedTerm.FindStringSubmatch(text)
	if match == nil {
		return Term{}, errFilter(text, "is not a term such as status=Degraded, restart_count>5 or cluster in (a,b)")
	}
	term := Term{Field: match[1], Op: filterOps[strings.ToLower(match[2]+match[3])], Values: []string{match[4]}}
	if term.Op == In || term.Op == NotIn {
		list, opened := strings.CutPrefix(match[4], "(")
		list, closed := strings.CutSuffix(list, ")")
		if !opened || !closed {
			return Term{}, errFilter(text, "needs its values in brackets, as in cluster in (a,b)")
		}
		var err error
		if term.Values, err = splitAtCommas(list); err != nil {
			return Term{}, err
		}
	}
	for i, value := range term.Values {
		switch {
		case len(value) >= 2 && isQuote(value[0]) && strings.IndexByte(value[1:], value[0]) == len(value)-2:
			term.Values[i] = value[1 : len(value)-1]
		case value == "":
			return Term{}, errFilter(text, "has no value")
		case strings.ContainsAny(value, `=<>"'()|`) || value[0] == '~':
			return Term{}, errFilter(text, "is unclear: put commas between terms, and quotes around a value with = < > ( ) | or a quote in it")
		}
	}
	return term, nil
}

// splitAtCommas leaves alone the commas within quotes and brackets, and drops empty pieces.
func splitAtCommas(text string) ([]string, error) {
	var pieces []string
	var quote byte
	depth, start := 0, 0
	cut := func(end int) {
		if piece := strings.TrimSpace(text[start:end]); piece != "" {
			pieces = append(pieces, piece)
		}
		start = end + 1
	}
	for i := range len(text) {
		switch c := text[i]; {
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case isQuote(c):
			quote = c
		case c == '(':
			depth++
		case c == ')':
			depth--
		case c == ',' && depth == 0:
			cut(i)
		}
	}
	if quote != 0 || depth != 0 {
		return nil, errFilter(text, "has a quote or a bracket without its pair")
	}
	cut(len(text))
	return pieces, nil
}

func isQuote(c byte) bool { return c == '"' || c == '\'' }

func errFilter(text, complaint string) error {
	return Errorf(InvalidQuery, "filter", "%s %s", Quote(text), complaint)
}
