// Package tenant keeps the operator's list of tenants and each tenant's settings.
package tenant

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/access/auth"
)

// Settings is a tenant's one file. The zero value is a tenant with every default.
type Settings struct {
	// Tenant names whose file this is, so that it cannot be applied to another by mistake.
	Tenant string `json:"tenant,omitempty" yaml:"tenant,omitempty"`
	// Provider is the tenant's own identity provider. Only the operator sets it.
	Provider *Provider `json:"provider,omitempty" yaml:"provider,omitempty"`
	// ClientID is the public client that IDEs, the CLI and the console sign in as.
	ClientID string `json:"client_id,omitempty" yaml:"client_id,omitempty"`
	// Roles lists the groups that hold each role. With no list for viewer, everyone is one.
	Roles map[auth.Role][]string `json:"roles,omitempty" yaml:"roles,omitempty"`
	// Policies is Cedar text, of forbid statements only.
	Policies string `json:"policies,omitempty" yaml:"policies,omitempty"`
	// ExpectedDifferences are configuration keys that are meant to differ between clusters.
	ExpectedDifferences []string  `json:"expected_differences,omitempty" yaml:"expected_differences,omitempty"`
	Labels              Labels    `json:"labels,omitzero" yaml:"labels,omitempty"`
	Scorecard           []Rule    `json:"scorecard,omitempty" yaml:"scorecard,omitempty"`
	Retention           Retention `json:"retention,omitzero" yaml:"retention,omitempty"`
	Hubs                Hubs      `json:"hubs,omitzero" yaml:"hubs,omitempty"`
	Aliases             Aliases   `json:"aliases,omitzero" yaml:"aliases,omitempty"`
	Audit               AuditMode `json:"audit,omitempty" yaml:"audit,omitempty"`
}

// Hubs names the clusters that may speak of others. Nil is an absent key, which lets every
// cluster do so, and an empty list lets none.
type Hubs []string

// IsZero keeps an empty list in JSON and YAML.
func (h Hubs) IsZero() bool { return h == nil }

// Allows reports whether what a cluster says of other clusters is believed.
func (h Hubs) Allows(cluster string) bool { return h == nil || slices.Contains(h, cluster) }

// Aliases says what hubs call each cluster. Nil is an absent key, which leaves that to the clusters.
type Aliases map[string][]string

// IsZero keeps an empty map in JSON and YAML.
func (a Aliases) IsZero() bool { return a == nil }

// Of returns the aliases that count for a cluster, given those that it claims.
func (a Aliases) Of(cluster string, claimed []string) []string {
	if a == nil {
		return claimed
	}
	return a[cluster]
}

// AuditMode says what becomes of a call whose audit record cannot be written.
type AuditMode string

// The modes. Empty is AuditBestEffort.
const (
	AuditBestEffort AuditMode = "best_effort"
	AuditRequired   AuditMode = "required"
)

// Labels names the label that a tenant uses for each fact about a service.
type Labels struct {
	Owner   string `json:"owner,omitempty" yaml:"owner,omitempty"`
	Tier    string `json:"tier,omitempty" yaml:"tier,omitempty"`
	Runbook string `json:"runbook,omitempty" yaml:"runbook,omitempty"`
	System  string `json:"system,omitempty" yaml:"system,omitempty"`
}

// Rule is a scorecard check: whatever matches Where must also match Check.
type Rule struct {
	Name        string `json:"name" yaml:"name"`
	Description string `json:"description,omitempty" yaml:"description,omitempty"`
	Where       Terms  `json:"where,omitempty" yaml:"where,omitempty"`
	Check       Terms  `json:"check" yaml:"check"`
	Fix         string `json:"fix,omitempty" yaml:"fix,omitempty"`
}

// Retention says for how many days history is kept. Zero is the default.
type Retention struct {
	ChangeDays Days `json:"change_days,omitempty" yaml:"change_days,omitempty"`
	AuditDays  Days `json:"audit_days,omitempty" yaml:"audit_days,omitempty"`
}

const (
	day               = 24 * time.Hour
	defaultChangeDays = 7
	defaultAuditDays  = 30
	maxChangeDays     = 90
	maxAuditDays      = 400
)

// Changes is how long the change root remembers.
func (r Retention) Changes() time.Duration {
	return time.Duration(cmp.Or(r.ChangeDays, defaultChangeDays)) * day
}

// Audit is how long the audit root remembers.
func (r Retention) Audit() time.Duration {
	return time.Duration(cmp.Or(r.AuditDays, defaultAuditDays)) * day
}

// RolesOf gives the roles of someone in these groups, which may be none.
func (s Settings) RolesOf(groups []string) []auth.Role {
	holds := func(role auth.Role) bool {
		return slices.ContainsFunc(s.Roles[role], func(group string) bool { return slices.Contains(groups, group) })
	}
	switch {
	case holds(auth.Admin):
		return []auth.Role{auth.Admin}
	case holds(auth.Viewer), len(s.Roles[auth.Viewer]) == 0:
		return []auth.Role{auth.Viewer}
	}
	return nil
}

// Validate checks all but the meaning of policies and scorecard rules, which their own packages know.
func (s Settings) Validate() error {
	var problems []error
	if s.Tenant != "" && !ValidName(s.Tenant) {
		problems = append(problems, fmt.Errorf("tenant: %q is not a tenant's name, which has lower-case letters, digits and inner hyphens", s.Tenant))
	}
	if s.Provider != nil {
		if err := s.Provider.Validate(); err != nil {
			problems = append(problems, fmt.Errorf("provider: %w", err))
		}
	}
	if s.ClientID != "" && !IsWord(s.ClientID) {
		problems = append(problems, fmt.Errorf("client_id: %q holds a space, a quote or a character outside ASCII", s.ClientID))
	}
	for _, role := range slices.Sorted(maps.Keys(s.Roles)) {
		groups := s.Roles[role]
		switch {
		case role != auth.Viewer && role != auth.Admin:
			problems = append(problems, fmt.Errorf("roles: %q is not a role; they are viewer and admin", role))
		case role == auth.Viewer && len(groups) == 0:
			problems = append(problems, errors.New("roles.viewer: name at least one group, or leave it out to let everyone view"))
		case slices.ContainsFunc(groups, isUntrimmed):
			problems = append(problems, fmt.Errorf("roles.%s: a group's name is empty, or starts or ends with a space", role))
		}
	}
	if slices.ContainsFunc(s.Hubs, isUntrimmed) {
		problems = append(problems, errors.New("hubs: a cluster's name is empty, or starts or ends with a space"))
	}
	for _, cluster := range slices.Sorted(maps.Keys(s.Aliases)) {
		if isUntrimmed(cluster) || slices.ContainsFunc(s.Aliases[cluster], isUntrimmed) {
			problems = append(problems, fmt.Errorf("aliases: %q or an alias of it is empty, or starts or ends with a space", cluster))
		}
	}
	if s.Audit != "" && s.Audit != AuditBestEffort && s.Audit != AuditRequired {
		problems = append(problems, fmt.Errorf("audit: %q is neither %s nor %s", s.Audit, AuditRequired, AuditBestEffort))
	}
	named := map[string]bool{}
	for i, rule := range s.Scorecard {
		if rule.Name == "" || len(rule.Check) == 0 {
			problems = append(problems, fmt.Errorf("scorecard: rule %d needs a name and a check", i+1))
		} else if named[rule.Name] {
			problems = append(problems, fmt.Errorf("scorecard: two rules are named %q", rule.Name))
		}
		named[rule.Name] = true
	}
	if days := s.Retention.ChangeDays; days < 0 || days > maxChangeDays {
		problems = append(problems, fmt.Errorf("retention.change_days: %d is not between 1 and %d", days, maxChangeDays))
	}
	if days := s.Retention.AuditDays; days < 0 || days > maxAuditDays {
		problems = append(problems, fmt.Errorf("retention.audit_days: %d is not between 1 and %d", days, maxAuditDays))
	}
	return errors.Join(problems...)
}

func isUntrimmed(name string) bool { return name == "" || name != strings.TrimSpace(name) }
