package policy

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go"
	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
	"github.com/cedar-policy/cedar-go/x/exp/eval"

	"github.com/rollcall/rollcall/shared/access/auth"
)

// maxBrackets bounds nesting, far above any policy that a person could read.
const maxBrackets = 32

// forbid is one of a tenant's policies.
type forbid struct {
	name    string
	reads   attributes
	applies condition
	// digest stands for its text, and terms are its comparisons that read the principal.
	digest [sha256.Size]byte
	terms  []term
}

// asks gives all of a caller that the policy's decisions in one root depend on.
func (f forbid) asks(anyRow question, caller auth.Caller) string {
	var answers []byte
	for _, t := range f.terms {
		if !t.readsRow {
			result, err := t.holds(anyRow)
			answers = fmt.Append(answers, result, err == nil, " ")
			continue
		}
		if answers = fmt.Appendf(answers, "%q", slices.Sorted(slices.Values(caller.Groups))); t.namesPerson {
			answers = fmt.Appendf(answers, "%q", caller.Person)
		}
	}
	return string(answers)
}

// Validate checks a tenant's policies: Cedar that fits the schema and only forbids.
func Validate(text string) error {
	_, err := compile(text)
	return err
}

func compile(text string) ([]forbid, error) {
	if nesting(text) > maxBrackets {
		return nil, fmt.Errorf("policies: brackets nest more than %d deep", maxBrackets)
	}
	list, err := cedar.NewPolicyListFromBytes("policies", []byte(text))
	if err != nil {
		return nil, fmt.Errorf("policies: %w", err)
	}
	forbids := make([]forbid, len(list))
	for i, p := range list {
		tree := (*ast.Policy)(p.AST())
		body := eval.PolicyToNode(tree)
		if err := check(nameOf(p), tree, body); err != nil {
			return nil, fmt.Errorf("policies: %s: %w", nameOf(p), err)
		}
		forbids[i] = forbid{name: nameOf(p), reads: attributesRead(body.AsIsNode()), applies: compileCondition(body.AsIsNode()), digest: sha256.Sum256(p.MarshalCedar()), terms: termsOf(body.AsIsNode())}
	}
	return forbids, nil
}

func nesting(text string) (deepest int) {
	depth := 0
	for _, r := range text {
		switch r {
		case '(', '[', '{':
			depth++
			deepest = max(deepest, depth)
		case ')', ']', '}':
			depth = max(depth-1, 0)
		}
	}
	return deepest
}

// check refuses, besides what Cedar does, whatever would silently forbid less than it seems to.
func check(name string, tree *ast.Policy, body ast.Node) error {
	if tree.Effect == ast.EffectPermit {
		return errors.New("a tenant's policies can only forbid; to allow only some rows, write forbid … unless { … }")
	}
	var problems []error
	ast.Inspect(body, func(node ast.IsNode) bool {
		switch n := node.(type) {
		case ast.NodeTypeHas:
			problems = append(problems, fmt.Errorf(`leave out "has %s": a row that lacks an attribute is denied`, n.Value))
		case ast.NodeTypeEquals:
			problems = append(problems, checkEquality(n.BinaryNode))
		case ast.NodeTypeNotEquals:
			problems = append(problems, checkEquality(n.BinaryNode))
		case ast.NodeValue:
			problems = append(problems, checkEntity(n.Value))
		}
		return true
	})
	if err := errors.Join(problems...); err != nil {
		return err
	}
	return builtin().validator.Policy(name, tree)
}

func checkEquality(n ast.BinaryNode) error {
	for _, side := range []ast.IsNode{n.Left, n.Right} {
		literal, _ := side.(ast.NodeValue)
		if entity, ok := literal.Value.(types.EntityUID); ok && slices.Contains([]types.EntityType{rootType, roleType, groupType}, entity.Type) {
			return fmt.Errorf(`nothing equals %s: write "in %[1]s"`, entity)
		}
	}
	return nil
}

func checkEntity(value types.Value) error {
	entity, _ := value.(types.EntityUID)
	switch id := string(entity.ID); {
	case entity.Type == rootType && !slices.Contains(builtin().roots, id):
		return fmt.Errorf("%q is not a root; they are %s", id, strings.Join(builtin().roots, ", "))
	case entity.Type == roleType && id != string(auth.Viewer) && id != string(auth.Admin):
		return fmt.Errorf("%q is not a role; they are viewer and admin", id)
	case entity.Type == kindType, entity.Type == rowType:
		return errors.New("forbid by root, or by a row's cluster, environment, namespace and team")
	}
	return nil
}
