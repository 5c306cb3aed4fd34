package ownership

import (
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/analysis/fulltext"
)

// wordsFor lists what people call a failure in a heading, the most exact first.
var wordsFor = func() map[string][]string {
	words := map[string][]string{}
	for reasons, phrases := range map[string]string{
		"OOMKilled":              "oom, memory, 137",
		"CrashLoopBackOff Error": "crash loop, crashloop, crash, restart",
		"ImagePullBackOff ErrImagePull InvalidImageName RegistryUnavailable":   "ImagePullBackOff, ErrImagePull, image pull, registry",
		"Unschedulable StuckPending NotYetScheduled NoMatchingNodes":           "unschedulable, pending, scheduling, scheduled, capacity",
		"CreateContainerConfigError":                                           "missing secret, missing config, config error, configuration error",
		"ReadinessProbeFailed LivenessProbeFailed StartupProbeFailed NotReady": "probe, readiness, not ready, health check",
		"ProgressDeadlineExceeded RolloutAborted RolloutDegraded":              "stuck rollout, rollout, roll back, rollback",
		"FailedMount FailedAttachVolume FailedBinding":                         "volume, mount, pvc",
		"Evicted": "evicted, eviction, disk pressure",
		"JobFailed LastRunFailed BackoffLimitExceeded DeadlineExceeded": "job failed, run failed, job failure",
		"FailedCreate ReplicaFailure":                                   "quota",
	} {
		for reason := range strings.FieldsSeq(reasons) {
			words[reason] = strings.Split(phrases, ", ")
		}
	}
	return words
}()

// SectionAbout is the place of the section that speaks of the first reason that any does, or -1.
// A heading may put the failure in its own words. A body must name it.
func SectionAbout(reasons []string, sections []fulltext.Section) int {
	holds := func(bag string, terms fulltext.Query) bool {
		return len(terms) > 0 && !slices.ContainsFunc(terms, func(term string) bool { return !strings.Contains(bag, " "+term+" ") })
	}
	for _, reason := range reasons {
		// The first term is the whole word, and the others are its parts.
		terms := fulltext.Parse(reason)
		if len(terms) == 0 {
			continue
		}
		phrases := []fulltext.Query{terms[1:]}
		// One plain word, such as Error, could stand anywhere in another sense.
		distinctive := len(terms) > 1 || wordsFor[reason] == nil
		if distinctive {
			phrases = append(phrases, terms[:1])
		}
		for _, phrase := range wordsFor[reason] {
			phrases = append(phrases, fulltext.Parse(phrase))
		}
		for _, phrase := range phrases {
			if at := slices.IndexFunc(sections, func(s fulltext.Section) bool { return holds(s.Heading, phrase) }); at >= 0 {
				return at
			}
		}
		if at := slices.IndexFunc(sections, func(s fulltext.Section) bool { return holds(s.Body, terms[:1]) }); at >= 0 && len(terms) > 1 {
			return at
		}
	}
	return -1
}
