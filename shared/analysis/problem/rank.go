package problem

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"

	"github.com/rollcall/rollcall/shared/model/reasons"
	"github.com/rollcall/rollcall/shared/query"
)

// The weights of a priority. Each outweighs all that follow it together.
const (
	perUrgency  = 100
	perTier     = 20
	whenDown    = 10
	mostByReach = 9
	idBytes     = 5
)

// weight ranks one affected thing. A cluster with no environment may well be production.
func weight(a *Affected, isProduction func(string) bool) int {
	var urgency int
	switch production, failing := isProduction(a.Environment), a.Status == Failing; {
	case production && failing:
		urgency = 5
	case a.Environment == "" && failing:
		urgency = 4
	case production:
		urgency = 3
	case failing:
		urgency = 2
	default:
		urgency = 1
	}
	total := urgency*perUrgency + tierRank(a.Tier)*perTier
	if a.Status == Failing && strings.HasPrefix(a.Ready, "0/") {
		total += whenDown
	}
	return total
}

// tierRank is 4 for tier 0 and 0 from tier 4 on. A service with none counts as tier 3.
func tierRank(tier string) int {
	const lowest, usual = 4, 3
	number, err := strconv.Atoi(strings.TrimPrefix(tier, "tier-"))
	switch {
	case tier == "critical":
		number = 1
	case err != nil:
		number = usual
	}
	return lowest - min(max(number, 0), lowest)
}

func compareSightings(a, b *Sighting) int {
	if a.Cluster != b.Cluster {
		return cmp.Compare(a.Cluster, b.Cluster)
	}
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind))
}

func (g *group) finish(c cause, isProduction func(string) bool) *Problem {
	sum := sha256.Sum256([]byte(strings.Join([]string{string(c.sort), c.where, c.subject, c.class}, "\x00")))
	p := &Problem{ID: hex.EncodeToString(sum[:idBytes]), Subject: c.subject, Type: c.sort}
	type weighed struct {
		*Affected
		weight int
	}
	order, clusters := make([]weighed, 0, len(g.affected)), map[string]bool{}
	for _, a := range g.affected {
		order, clusters[a.Cluster] = append(order, weighed{a, weight(a, isProduction)}), true
		if a.Workload != "" {
			p.Reach.Instances++
		}
		if !a.Since.IsZero() && (p.Since.IsZero() || a.Since.Before(p.Since)) {
			p.Since = a.Since
		}
	}
	slices.SortFunc(order, func(a, b weighed) int {
		if a.weight != b.weight {
			return b.weight - a.weight
		}
		return compareSightings(&a.Sighting, &b.Sighting)
	})
	p.Affected = make([]Affected, len(order))
	for i, a := range order {
		p.Affected[i] = *a.Affected
	}
	lead := p.Affected[max(0, slices.IndexFunc(p.Affected, func(a Affected) bool { return !a.Victim }))]
	p.Reach.Clusters, p.Priority = len(clusters), order[0].weight+min(p.Reach.Instances, mostByReach)
	p.Cause, p.Evidence, p.Focus = lead.Reason, lead.Message, lead.Sighting
	p.Next = query.Fetch{Root: "resource", ID: lead.ID, Detail: "health"}
	if len(g.objects) == 0 {
		p.owners(lead.Owner)
		return p
	}
	slices.SortFunc(g.objects, func(a, b *Broken) int { return compareSightings(&a.Sighting, &b.Sighting) })
	subject := g.objects[max(0, slices.IndexFunc(g.objects, func(o *Broken) bool { return o.Cluster == lead.Cluster }))]
	p.Cause, p.Evidence = subject.causeInWords(), subject.Message
	p.owners(subject.Team)
	// Of an object that stops pods, the evidence already says all there is.
	if subject.Address.ID != "" && (c.sort != Object || lead.Workload == "" || lead.Status != Failing) {
		p.Next = subject.Address
		if subject.Reason != reasons.NotFound && subject.Type != Release {
			p.Focus = subject.Sighting
		}
	} else if lead.Workload == "" {
		p.Next = lead.address
	}
	return p
}

// causeInWords makes an object's reason stand without its kind beside it.
func (o *Broken) causeInWords() string {
	switch {
	case o.Reason == reasons.NotFound:
		return "Missing" + o.Kind
	case o.Reason == reasons.Pending && reasons.CauseOfKind(o.Kind) == reasons.Claim:
		return "PendingClaim"
	case o.Type == Release && o.Reason == "failed":
		return "HelmReleaseFailed"
	case o.Type == Release:
		return "HelmReleaseStuck"
	case o.Stuck:
		return cmp.Or(o.Reason, reasons.SyncStuck)
	}
	return cmp.Or(o.Reason, "Degraded")
}
