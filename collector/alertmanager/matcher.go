package alertmanager

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// matcher is one of Alertmanager's label matchers.
type matcher struct {
	label, operator, value string
	pattern                *regexp.Regexp
}

var matcherSyntax = regexp.MustCompile(`^\s*([a-zA-Z_]\w*)\s*(=~|!~|!=|=)\s*("(?:[^"\\]|\\.)*"|[^",'\s=]*)\s*$`)

// parseMatcher reads a matcher such as cluster="prod", and puts the cluster's name for {cluster}.
func parseMatcher(text, cluster string) (matcher, error) {
	parts := matcherSyntax.FindStringSubmatch(text)
	if parts == nil {
		return matcher{}, fmt.Errorf(`%.100q is not one matcher such as cluster="prod" or region=~"eu-.*"`, text)
	}
	m := matcher{label: parts[1], operator: parts[2], value: parts[3]}
	if quoted, is := strings.CutPrefix(m.value, `"`); is {
		// As in Alertmanager, any other backslash stays, for a regular expression's sake.
		m.value = strings.NewReplacer(`\"`, `"`, `\\`, `\`, `\n`, "\n").Replace(quoted[:len(quoted)-1])
	}
	if !strings.HasSuffix(m.operator, "~") {
		m.value = strings.ReplaceAll(m.value, ClusterPlaceholder, cluster)
		return m, nil
	}
	m.value = strings.ReplaceAll(m.value, ClusterPlaceholder, regexp.QuoteMeta(cluster))
	var err error
	if m.pattern, err = regexp.Compile("^(?:" + m.value + ")$"); err != nil {
		return matcher{}, fmt.Errorf("the matcher %.100q: %w", text, err)
	}
	return m, nil
}

func (m matcher) matches(labels map[string]string) bool {
	holds := labels[m.label] == m.value
	if m.pattern != nil {
		holds = m.pattern.MatchString(labels[m.label])
	}
	return holds != strings.HasPrefix(m.operator, "!")
}

func (m matcher) String() string { return m.label + m.operator + strconv.Quote(m.value) }
