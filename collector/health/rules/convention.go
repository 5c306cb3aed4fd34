package rules

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// The types of condition whose meaning is the same in every API that has them.
var (
	// summaryTypes speak for the whole object, and are well when True.
	summaryTypes = []string{"Ready", "Available", "Healthy", "Succeeded"}
	// stepTypes say that the controller did its part, and are well when True.
	stepTypes = []string{
		"Synced", "Reconciled", "ReconcileSuccess", "ReconcileComplete", "Accepted", "Admitted", "Programmed", "ResolvedRefs",
		"Established", "Valid", "Installed", "Applied", "Deployed", "Successful",
	}
	// lastingFailureTypes are kept current. Other types of failure may be left over from an earlier try.
	lastingFailureTypes = []string{"Stalled", "Degraded"}
	failureType         = regexp.MustCompile(`^(?:Stalled|NotReady|Unhealthy|Unavailable|Invalid|ErrorOccurred|Failing)$|^(?:Failed|Invalid[A-Z])|(?:Failed|Failure|Error|Errored|Degraded)$`)
	negatedType         = regexp.MustCompile(`^(?:No|Not)[A-Z].*(?:Fail|Error|Degraded)`)
)

// The words of reasons.
var (
	failureWords = regexp.MustCompile(`(?i)fail|err(?:or|$)|invalid|denied|forbidden|notfound|missing|timeout|timedout|exceeded|backoff|unable|cannot|retry`)
	workWords    = regexp.MustCompile(`(?i)progress|pending|wait|creating|provisioning|reconciling|initiali[sz]ing|starting|updating|upgrading|installing|deploying|scaling|deleting|terminating|issuing|rolling`)
	// faultWords leave no doubt, even on a condition of an unknown type.
	faultWords = regexp.MustCompile(`^(?:[^N]|N[^o]|Node)\w*(?:Error|Failed|Failure)$|^(?:Error|Failed)$`)
	pauseWords = regexp.MustCompile(`(?i)^(?:\w*(?:suspended|paused|hibernated)|stopped|disabled|scaledtozero)$`)
)

// commonStates are the values of a phase that mean the same everywhere.
var commonStates = states{
	Healthy: []string{
		"Ready", "Running", "Active", "Available", "Healthy", "Succeeded", "Success", "Successful", "Completed", "Complete", "Bound",
		"Deployed", "Installed", "Provisioned", "Established", "Synced", "Reconciled", "Online", "OK", "Green",
	},
	Progressing: []string{
		"Pending", "Progressing", "InProgress", "Creating", "Provisioning", "Initializing", "Starting", "Updating", "Upgrading", "Installing",
		"Deploying", "Reconciling", "Scaling", "Restarting", "Waiting", "Deleting", "Terminating",
	},
	Degraded:  []string{"Failed", "Failure", "Failing", "Error", "Errored", "Degraded", "Unhealthy", "Invalid", "Rejected", "Lost", "Red"},
	Suspended: []string{"Suspended", "Paused", "Hibernated", "Stopped"},
}

// states maps the values of an operator's phase to verdicts.
type states struct {
	Healthy, Progressing, Degraded, Suspended, Unknown []string
}

// judge gives no status for a value that is not listed. The reason is the listed spelling, and so our own text.
func (s states) judge(state string) finding {
	word := camelCase(state)
	for i, listed := range [][]string{s.Degraded, s.Unknown, s.Progressing, s.Healthy, s.Suspended} {
		for _, value := range listed {
			if reason := camelCase(value); strings.EqualFold(reason, word) {
				return found(snapshot.Statuses[i], reason)
			}
		}
	}
	return finding{}
}

// camelCase makes one word of "Failing over" or "HEALTH_ERR".
func camelCase(text string) string {
	if text == strings.ToUpper(text) {
		text = strings.ToLower(text)
	}
	words := strings.FieldsFunc(text, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	for i, word := range words {
		words[i] = strings.ToUpper(word[:1]) + word[1:]
	}
	return strings.Join(words, "")
}

// byConvention judges an object of a kind that has no rule.
func byConvention(doc document) *Result {
	r := &Result{current: conventional(doc), Details: &Details{Wanted: asCount(doc.spec("replicas"))}}
	if r.Wanted != nil {
		r.Ready = cmp.Or(asCount(doc.status("readyReplicas")), asCount(doc.status("availableReplicas")))
	}
	r.weighReplicas()
	r.weighGeneration(doc)
	if r.current.Status != "" {
		r.JudgedBy = snapshot.ConditionsJudge
	}
	return r
}

// conventional weighs suspension, conditions and phase. Where they disagree, Healthy loses.
func conventional(doc document) finding {
	if asFlag(doc.spec("suspend")) || asFlag(doc.spec("suspended")) || asFlag(doc.spec("paused")) {
		return found(snapshot.Suspended, "Suspended")
	}
	conditions, phase := byConditions(doc.conditions()), byPhase(doc)
	switch {
	case phase.Status == snapshot.Suspended || conditions.Status == "":
		return phase
	case conditions.Status == snapshot.Healthy:
		return cmp.Or(unless(snapshot.Healthy, phase), conditions)
	case conditions.Status == snapshot.Progressing && phase.Status == snapshot.Degraded:
		phase.Since, phase.Message = conditions.Since, cmp.Or(phase.Message, conditions.Message)
		return phase
	case conditions.Status == snapshot.Degraded && phase.Status == snapshot.Progressing && !failureWords.MatchString(conditions.Reason):
		conditions.Status, conditions.wait = phase.Status, phase.wait
	}
	return conditions
}

func unless(status snapshot.Status, f finding) finding {
	if f.Status == status {
		return finding{}
	}
	return f
}

func byPhase(doc document) (worst finding) {
	for _, name := range []string{"phase", "state", "status", "health"} {
		if state := asText(doc.status(name)); state != "" {
			f := commonStates.judge(state)
			if f.Status != "" && (worst.Status == "" || worst.Status == snapshot.Healthy || f.Status == snapshot.Degraded) {
				worst = f
			}
		}
	}
	if worst.Status != "" {
		worst.Message = statusMessage(doc)
	}
	return worst
}

func statusMessage(doc document) (message string) {
	for _, name := range []string{"message", "errorMessage", "failureMessage", "error", "failureReason", "reason"} {
		message = cmp.Or(message, asText(doc.status(name)))
	}
	return message
}

func byConditions(conditions []condition) finding {
	ofType := func(types ...string) []condition {
		return slices.DeleteFunc(slices.Clone(conditions), func(c condition) bool { return !oneOf(c.name, types...) })
	}
	holding := func(types ...string) condition { return first(ofType(types...), condition.isTrue) }
	if paused := holding("Paused", "Suspended", "Hibernated", "ReconciliationPaused"); paused.isTrue() {
		return found(snapshot.Suspended, "Suspended").because(paused)
	}
	well := holding(summaryTypes...)
	failure := first(conditions, func(c condition) bool {
		superseded := c.since.Before(well.since) && !oneOf(c.name, lastingFailureTypes...)
		if failureType.MatchString(c.name) {
			return c.isTrue() && !negatedType.MatchString(c.name) && !superseded
		}
		return c.isFalse() && (c.reason == "ProgressDeadlineExceeded" || !well.isTrue() && faultWords.MatchString(c.reason) && !oneOf(c.name, summaryTypes...))
	})
	if summary := first(ofType(summaryTypes...), condition.isFalse); failure.isFalse() && faultWords.MatchString(summary.reason) {
		failure = summary
	}
	if failure.name != "" {
		return found(snapshot.Degraded, failure.name).because(failure)
	}

	positive := ofType(summaryTypes...)
	if len(positive) == 0 {
		// With no summary, the parts speak: DatabaseReady, ProxyAvailable.
		positive = slices.DeleteFunc(slices.Clone(conditions), func(c condition) bool {
			return !hasSuffix(c.name, "Ready", "Healthy") && !hasSuffix(c.name, "ReplicasAvailable", "DeploymentAvailable") || strings.Contains(c.name, "Not")
		})
	}
	positive = append(positive, ofType(stepTypes...)...)
	working := holding("Progressing", "Reconciling", "InProgress", "In-progress", "Waiting")
	var unmet finding
	for _, c := range positive {
		if f := byUnmet(c, working); !c.isTrue() && (unmet.Status == "" || unmet.Status == snapshot.Progressing && f.Status == snapshot.Degraded) {
			unmet = f
		}
	}
	switch complete := holding("Complete", "Completed"); {
	case complete.isTrue() && !failureWords.MatchString(complete.reason+unmet.Reason):
		return found(snapshot.Healthy, "").because(complete)
	case unmet.Status != "":
		return unmet
	case len(positive) > 0:
		return found(snapshot.Healthy, "").because(positive[0])
	case working.isTrue():
		// As on a Deployment, it may stay True for good, so it is never stuck.
		f := found(snapshot.Progressing, working.name).because(working)
		f.wait = 0
		return f
	}
	return finding{}
}

// byUnmet tells whether a condition that should hold, and does not, is a failure, work in hand or a pause.
func byUnmet(c, working condition) finding {
	status := snapshot.Degraded
	switch {
	case pauseWords.MatchString(c.reason):
		status = snapshot.Suspended
	case c.isFalse() && failureWords.MatchString(c.reason):
	case !c.isFalse() || workWords.MatchString(c.reason) || working.isTrue() && !failureWords.MatchString(working.reason):
		status = snapshot.Progressing
	}
	f := found(status, "Not"+c.name).because(c)
	if status == snapshot.Progressing && oneOf(c.name, "Succeeded") {
		f.wait = 0 // a run takes as long as it takes
	}
	return f
}

func first(conditions []condition, wanted func(condition) bool) condition {
	if i := slices.IndexFunc(conditions, wanted); i >= 0 {
		return conditions[i]
	}
	return condition{}
}
