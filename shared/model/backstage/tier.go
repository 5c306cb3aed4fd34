package backstage

import (
	"regexp"
	"strings"
)

var numberedTier = regexp.MustCompile(`^(?:t|tier)?[-_ ]?0*(\d{1,2})(?:\.0)?$`)

// Tier gives every spelling of a numbered tier (1, tier-1, Tier 1, T1) as "tier-1", and a named
// one in lower case.
func Tier(text string) string {
	text = strings.ToLower(strings.TrimSpace(text))
	if match := numberedTier.FindStringSubmatch(text); match != nil {
		return "tier-" + match[1]
	}
	return text
}

// IsNumberedTier tells a rank from Kubernetes' other use of the label "tier", as in tier=frontend.
func IsNumberedTier(text string) bool { return numberedTier.MatchString(Tier(text)) }
