package aws

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

// Policy is an IAM policy, of the forms that the template and the session policies use.
type Policy struct {
	Statement []Statement
}

// Statement is one statement of a policy.
type Statement struct {
	Effect    string
	Principal struct{ AWS, Service string }
	Action    patterns
	Resource  patterns
	Condition map[string]map[string]patterns
}

// Access is what a request needs to be allowed.
type Access struct {
	Action, Resource string
	// Partitions are a DynamoDB request's leading keys.
	Partitions []string
}

// Allows is true if some statement allows the access and none denies it.
// As in IAM, one statement has to cover all the keys of a batch.
func (p Policy) Allows(access Access) bool {
	has := func(effect string) bool {
		return slices.ContainsFunc(p.Statement, func(s Statement) bool { return s.Effect == effect && s.covers(access) })
	}
	return has("Allow") && !has("Deny")
}

func (s Statement) covers(access Access) bool {
	if !s.Action.match(access.Action) || !s.Resource.match(access.Resource) {
		return false
	}
	for operator, keys := range s.Condition {
		for key, allowed := range keys {
			switch operator + " " + key {
			case "ForAllValues:StringLike dynamodb:LeadingKeys":
				if slices.ContainsFunc(access.Partitions, func(p string) bool { return !allowed.match(p) }) {
					return false
				}
			case "ForAnyValue:StringLike dynamodb:LeadingKeys":
				if !slices.ContainsFunc(access.Partitions, allowed.match) {
					return false
				}
			default:
				panic("the test's IAM cannot evaluate " + operator + " on " + key)
			}
		}
	}
	return true
}

// patterns is one string or a list of them, with IAM's wildcards.
type patterns []*regexp.Regexp

func (p *patterns) UnmarshalJSON(text []byte) error {
	list := []string{""}
	if json.Unmarshal(text, &list[0]) != nil {
		if err := json.Unmarshal(text, &list); err != nil {
			return err
		}
	}
	wildcards := strings.NewReplacer(`\*`, ".*", `\?`, ".")
	for _, pattern := range list {
		*p = append(*p, regexp.MustCompile("(?s)^"+wildcards.Replace(regexp.QuoteMeta(pattern))+"$"))
	}
	return nil
}

func (p patterns) match(value string) bool {
	return slices.ContainsFunc(p, func(pattern *regexp.Regexp) bool { return pattern.MatchString(value) })
}

// Role is what a role of the template may do, and who may assume it.
type Role struct {
	Policy
	trust Policy
}

func (r Role) trusts(role string) bool {
	return slices.ContainsFunc(r.trust.Statement, func(s Statement) bool {
		return s.Effect == "Allow" && s.Action.match("sts:AssumeRole") && s.Principal.AWS == arn(roleType, role)
	})
}

// Roles gathers each role's inline, attached and managed policies, by logical id.
func (tp *Template) Roles() map[string]Role {
	type document struct {
		RoleName       string
		PolicyDocument Policy
	}
	managed := Resources[document](tp, "AWS::IAM::ManagedPolicy")
	attached := Resources[document](tp, "AWS::IAM::RolePolicy")
	roles := map[string]Role{}
	for id, properties := range Resources[struct {
		AssumeRolePolicyDocument Policy
		ManagedPolicyArns        []string
		Policies                 []document
	}](tp, roleType) {
		documents := properties.Policies
		for _, name := range properties.ManagedPolicyArns {
			policy, ours := managed[name]
			if !ours {
				tp.t.Fatalf("%s has the policy %s, which is not in the template", id, name)
			}
			documents = append(documents, policy)
		}
		for _, policy := range attached {
			if policy.RoleName == id {
				documents = append(documents, policy)
			}
		}
		role := Role{trust: properties.AssumeRolePolicyDocument}
		for _, policy := range documents {
			role.Statement = append(role.Statement, policy.PolicyDocument.Statement...)
		}
		roles[id] = role
	}
	return roles
}

// TableAccess is a DynamoDB action on the template's table.
func TableAccess(action string, partitions ...string) Access {
	return Access{Action: "dynamodb:" + action, Resource: arn(tableType, TableName), Partitions: partitions}
}
