package history

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

const (
	// maxTransit is longer than a push can be under way. A snapshot that is further from the server's clock has a wrong one.
	maxTransit = 3 * time.Minute
	// lag is how far a cluster's own record of a change may be from the moment a collector saw it.
	lag = 30 * time.Second
	// ClockGap stands in a gap for a collector's clock.
	ClockGap = "Clock"
)

// Arrival is the moment of a push. A collector's clock that is far off is corrected, and reported as a gap.
func Arrival(observed, heard time.Time, about, stored snapshot.About) Moment {
	about.ClockSkew = 0
	if skew := heard.Sub(observed); !about.Static && !observed.IsZero() && skew.Abs() > maxTransit {
		// The time that a push takes must not make a new About of each.
		if about.ClockSkew = skew.Round(time.Minute); (skew - stored.ClockSkew).Abs() <= lag+time.Second {
			about.ClockSkew = stored.ClockSkew
		}
		direction := "behind"
		if skew < 0 {
			direction = "ahead of"
		}
		about.Gaps = append(slices.Clip(about.Gaps), snapshot.Gap{Kind: ClockGap, Cause: fmt.Sprintf(
			"the collector's clock is %s %s the server's: changes and incidents are corrected, other times are not",
			strings.TrimSuffix(about.ClockSkew.Abs().String(), "0s"), direction)})
	}
	return Stored(observed, heard, about)
}

// Stored is the moment of a push that Arrival has seen. A dump with no time in it, or one from the future, is as of its arrival.
func Stored(observed, heard time.Time, about snapshot.About) Moment {
	at := observed.Add(about.ClockSkew)
	if observed.IsZero() || at.After(heard.Add(maxTransit)) {
		at = heard
	}
	return Moment{At: at, About: about}
}

func (a *applier) inWindow(t time.Time) bool {
	return !t.Before(a.Before.At.Add(-lag)) && !t.After(a.After.At.Add(lag))
}

// corrected moves a time that lies between the snapshots only by the collector's clock. The API server's may be right all the same.
func (a *applier) corrected(claimed time.Time) time.Time {
	if shifted := claimed.Add(a.After.About.ClockSkew); a.Before != nil && !a.inWindow(claimed) && a.inWindow(shifted) {
		return shifted
	}
	return claimed
}

// between reports whether a time that the cluster gives lies between the two snapshots.
func (a *applier) between(claimed time.Time) bool { return a.inWindow(a.corrected(claimed)) }

// when prefers the time that the cluster gives, if that lies between the two snapshots.
func (a *applier) when(claimed time.Time) time.Time {
	if at := a.corrected(claimed); a.inWindow(at) && !at.After(a.After.At) {
		return at.UTC()
	}
	return a.After.At.UTC().Truncate(time.Second)
}

// firstSeen dates a new status. It does not take a time at which the record was seen to have its old one.
func (a *applier) firstSeen(since time.Time) time.Time {
	if at := a.when(since); at.After(a.Before.At) {
		return at
	}
	return a.when(time.Time{})
}
