package policy

import (
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
	"github.com/cedar-policy/cedar-go/x/exp/eval"
)

// Cedar evaluates every comparison of a tenant's forbid, but this file joins the results. Cedar
// alone would skip a forbid that reads an attribute the row lacks, and cannot say what a policy
// does to rows in general, which is how a root or a whole cluster is judged.

// attributeNames are a row's attributes, in the order of the values that describe one.
var attributeNames = [...]types.String{"cluster", "environment", "namespace", "team"}

// attributes is a set of positions in attributeNames.
type attributes uint8

const (
	clusterAttribute attributes = 1 << iota
	environmentAttribute
	namespaceAttribute
	teamAttribute
	allAttributes = clusterAttribute | environmentAttribute | namespaceAttribute | teamAttribute
)

// outcomes is the set of results that a condition can have for the rows in question.
type outcomes uint8

const (
	no outcomes = 1 << iota
	// undecided depends on an attribute that the row lacks.
	undecided
	yes
)

// not swaps yes and no.
func (o outcomes) not() outcomes {
	result := o & undecided
	if o&no != 0 {
		result |= yes
	}
	if o&yes != 0 {
		result |= no
	}
	return result
}

// and is Kleene's conjunction of every pair.
func (o outcomes) and(other outcomes) outcomes {
	result := (o|other)&no | o&other&yes
	if o != no && other != no {
		result |= (o | other) & undecided
	}
	return result
}

// question is a caller and some rows of one root.
type question struct {
	env eval.Env
	// lacking are the attributes that the rows do not have, and open those that could be anything.
	lacking, open attributes
}

// values are a row's attributes; an empty one is lacking.
type values [len(attributeNames)]string

func ask(principal types.Entity, root string, row values, open attributes) question {
	q := question{open: open}
	known := types.RecordMap{}
	for i, value := range row {
		if value != "" {
			known[attributeNames[i]] = types.String(value)
		} else if open&(1<<i) == 0 {
			q.lacking |= 1 << i
		}
	}
	entity := types.Entity{UID: theRow, Parents: types.NewEntityUIDSet(uid(rootType, root)), Attributes: types.NewRecord(known)}
	q.env = eval.Env{
		Entities:  types.EntityMap{principal.UID: principal, theRow: entity},
		Principal: principal.UID, Action: readAction, Resource: theRow, Context: types.Record{},
	}
	return q
}

type condition func(question) (outcomes, error)

func compileCondition(node ast.IsNode) condition {
	switch n := node.(type) {
	case ast.NodeTypeNot:
		return negation(compileCondition(n.Arg))
	case ast.NodeTypeAnd:
		return conjunction(compileCondition(n.Left), compileCondition(n.Right))
	case ast.NodeTypeOr:
		return disjunction(compileCondition(n.Left), compileCondition(n.Right))
	}
	reads := attributesRead(node)
	return func(q question) (outcomes, error) {
		switch {
		case reads&q.lacking != 0:
			return undecided, nil
		case reads&q.open != 0:
			return no | undecided | yes, nil
		}
		value, err := eval.Eval(node, q.env)
		if value == types.False {
			return no, err
		}
		return yes, err
	}
}

func negation(c condition) condition {
	return func(q question) (outcomes, error) {
		result, err := c(q)
		return result.not(), err
	}
}

func conjunction(left, right condition) condition {
	return func(q question) (outcomes, error) {
		first, err := left(q)
		if err != nil || first == no {
			return first, err
		}
		second, err := right(q)
		return first.and(second), err
	}
}

func disjunction(left, right condition) condition {
	return negation(conjunction(negation(left), negation(right)))
}

func attributesRead(node ast.IsNode) attributes {
	var reads attributes
	ast.Inspect(ast.NewNode(node), func(n ast.IsNode) bool {
		if access, ok := n.(ast.NodeTypeAccess); ok {
			if i := slices.Index(attributeNames[:], access.Value); i >= 0 {
				reads |= 1 << i
			}
		}
		return true
	})
	return reads
}

// term is one comparison of a policy that reads the principal.
type term struct {
	holds condition
	// readsRow is true if it reads a row's attribute too, and namesPerson if it can tell one person from another.
	readsRow, namesPerson bool
}

func termsOf(node ast.IsNode) []term {
	switch n := node.(type) {
	case ast.NodeTypeNot:
		return termsOf(n.Arg)
	case ast.NodeTypeAnd:
		return append(termsOf(n.Left), termsOf(n.Right)...)
	case ast.NodeTypeOr:
		return append(termsOf(n.Left), termsOf(n.Right)...)
	}
	t, readsPrincipal := term{holds: compileCondition(node), readsRow: attributesRead(node) != 0}, false
	ast.Inspect(ast.NewNode(node), func(n ast.IsNode) bool {
		switch n := n.(type) {
		case ast.NodeTypeVariable:
			readsPrincipal = readsPrincipal || n.Name == "principal"
		case ast.NodeValue:
			t.namesPerson = t.namesPerson || strings.Contains(n.Value.String(), string(personType)+"::")
		}
		return true
	})
	if !readsPrincipal {
		return nil
	}
	return []term{t}
}
