package proposal

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/model/redact"
	"github.com/rollcall/rollcall/shared/query"
)

// enumerations are the fields that the Go types leave as strings, by the end of their path.
var enumerations = map[string][]string{
	"].imagePullPolicy":            {"Always", "IfNotPresent", "Never"},
	".template.spec.restartPolicy": {"Always", "OnFailure", "Never"},
	".template.spec.dnsPolicy":     {"ClusterFirst", "ClusterFirstWithHostNet", "Default", "None"},
	"spec.strategy.type":           {"RollingUpdate", "Recreate"},
	"spec.updateStrategy.type":     {"RollingUpdate", "OnDelete"},
	"spec.concurrencyPolicy":       {"Allow", "Forbid", "Replace"},
}

// schedule is the outline of a cron expression: five fields, or a word such as @daily.
var schedule = regexp.MustCompile(`^\s*(@\w.*|[\w*?/,-]+(\s+[\w*?/,-]+){4})\s*$`)

// checkValue refuses what fits the Go type, but not the API server.
func (l leaf) checkValue(kind string) error {
	for ending, values := range enumerations {
		if strings.HasSuffix(l.path, ending) && !l.null && !slices.Contains(values, l.value) {
			return invalid("%s is one of %s", query.Clip(l.path), query.Join(values)).Suggesting(query.Nearest(l.value, values))
		}
	}
	switch {
	case l.path == "spec.schedule" && !schedule.MatchString(l.value):
		return invalid(`spec.schedule takes five fields, such as "*/15 * * * *"`)
	case l.path == "apiVersion" && l.value != apiVersionOf(kind):
		return invalid("the apiVersion of a %s is %s", kind, apiVersionOf(kind))
	case l.null && (l.path == "spec.template.metadata" || l.path == "spec.template.metadata.labels"):
		return invalid("%s cannot be removed: the selector finds the pods by their labels", l.path)
	}
	return nil
}

func apiVersionOf(kind string) string {
	switch kind {
	case "CronJob":
		return "batch/v1"
	case "Rollout":
		return "argoproj.io/v1alpha1"
	}
	return "apps/v1"
}

// refuseSecret keeps out of the store what a collector would not have let in.
func (l leaf) refuseSecret() error {
	_, variable, isEnv := strings.Cut(l.path, ".env[")
	name, isLiteral := strings.CutSuffix(variable, "].value")
	text := l.value
	if _, key, isAnnotation := strings.Cut(l.path, "metadata.annotations."); isAnnotation {
		text = key + "=" + text
	}
	if label := labelPath.FindStringSubmatch(l.path); label != nil && redact.Label(label[1], l.value, MaxPatchBytes) != l.value {
		return l.errSecret()
	}
	var words []string
	if strings.HasSuffix(l.path, ".args") || strings.HasSuffix(l.path, ".command") {
		_ = json.Unmarshal([]byte(l.value), &words) // The type check has passed, and a null has no words.
	}
	if isEnv && isLiteral && l.value != "" && redact.SecretName(name) || passesSecret(words) ||
		redact.HoldsSecret(strings.Join(words, " ")) || words == nil && redact.Pass(redact.NewGate(nil), text) != text {
		return l.errSecret()
	}
	return nil
}

var labelPath = regexp.MustCompile(`(?:\.labels|\.matchLabels|\.nodeSelector)\.(.+)`)

func (l leaf) errSecret() error {
	return invalid("%s looks like a secret, and proposals are stored: refer to a Secret with valueFrom", query.Clip(redact.Text(l.path, MaxPatchBytes)))
}

// passesSecret reports whether a flag with a secret's name has a value that is neither a file nor a $(VARIABLE).
func passesSecret(words []string) bool {
	for i, word := range words {
		flag, value, joined := strings.Cut(word, "=")
		if !joined && i+1 < len(words) && !strings.HasPrefix(words[i+1], "-") {
			value = words[i+1]
		}
		if strings.HasPrefix(flag, "-") && redact.SecretName(flag) && !harmlessArgument.MatchString(value) {
			return true
		}
	}
	return false
}

var harmlessArgument = regexp.MustCompile(`^(|true|false|/.*|\$\(\w+\))$`)
