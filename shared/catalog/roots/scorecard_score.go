package roots

import (
	"cmp"
	"math"

	"github.com/rollcall/rollcall/shared/analysis/ownership"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// scoreSummary adds up one service's results.
type scoreSummary struct {
	// Score is nil unless most checks could be decided, since two passes beside nine unknowns are no 100.
	Score          *int     `json:"score"`
	Failing        []string `json:"failing,omitempty"`
	FailingOmitted int      `json:"failing_omitted,omitempty"`
	Passed         int      `json:"passed"`
	Unknown        int      `json:"unknown,omitempty"`
}

func (s scoreSummary) cut(most int) scoreSummary {
	s.Failing = first(s.Failing, most, &s.FailingOmitted)
	return s
}

func scoresOf(v *View) map[ownership.Ref]*scoreSummary {
	return memo(v, "scores", func() map[ownership.Ref]*scoreSummary {
		scores := map[ownership.Ref]*scoreSummary{}
		for _, g := range items[grade](v.frame(scorecardRoot)) {
			s := cmp.Or(scores[g.entity.Ref], &scoreSummary{})
			switch scores[g.entity.Ref] = s; g.result {
			case failed:
				s.Failing = append(s.Failing, g.rule.Name)
			case passed:
				s.Passed++
			default:
				s.Unknown++
			}
		}
		for _, s := range scores {
			if decided := s.Passed + len(s.Failing); decided > s.Unknown {
				s.Score = new(int(math.Round(100 * float64(s.Passed) / float64(decided))))
			}
		}
		return scores
	})
}

// scoreOf is nil for an entity that is not graded. It is shown under the caller's own right to scorecard.
func scoreOf(v *View, e *entity) *scoreSummary { return scoresOf(v.own())[e.Ref] }

func entityScores(f Frame) *column.Column {
	scores := scoresOf(f.view.own())
	return perEntity(maybeCount("", "", func(e *entity) *int { return cmp.Or(scores[e.Ref], &scoreSummary{}).Score })).join(f)
}
