package rules

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/ext"
	"github.com/google/cel-go/interpreter"
	"go.yaml.in/yaml/v3"
)

const (
	// costLimit is in CEL's units, about one for each operation. It allows a few passes over a list of a thousand.
	costLimit = 100_000
	// An expression that has passed the limit this often gets reducedCostLimit, so that it cannot
	// hold up a cluster with thousands of such objects. Objects that are cheap to judge still are.
	maxOverruns      = 20
	reducedCostLimit = 1_000
)

var errTooCostly = errors.New("it costs too much to evaluate")

// expression is CEL source, and its program once compiled. A nil expression has no value.
type expression struct {
	source           string
	program, reduced cel.Program
	overruns         atomic.Int64
}

// UnmarshalYAML implements yaml.Unmarshaler.
func (e *expression) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind != yaml.ScalarNode || node.Style&yaml.TaggedStyle != 0 {
		return &yaml.TypeError{Errors: []string{fmt.Sprintf("line %d: an expression that begins with !, [ or { must be quoted", node.Line)}}
	}
	e.source = node.Value
	return nil
}

func (e *expression) compile() error {
	env, err := environment()
	if err != nil {
		return err
	}
	checked, issues := env.Compile(e.source)
	if issues.Err() != nil {
		return fmt.Errorf("%s, in %q", issues.Errors()[0].Message, e.source)
	}
	if e.program, err = env.Program(checked, cel.CostLimit(costLimit)); err != nil {
		return err
	}
	e.reduced, err = env.Program(checked, cel.CostLimit(reducedCostLimit))
	return err
}

func (e *expression) evaluate(doc document) (ref.Val, error) {
	program := e.program
	if e.overruns.Load() >= maxOverruns {
		program = e.reduced
	}
	value, _, err := program.Eval(variables(doc))
	if _, cancelled := errors.AsType[interpreter.EvalCancelledError](err); cancelled {
		e.overruns.Add(1)
		return nil, errTooCostly
	}
	return value, err
}

// variables gives an expression the object's top-level fields, and the whole as self.
type variables document

func (v variables) Parent() interpreter.Activation { return nil }

func (v variables) ResolveName(name string) (any, bool) {
	if name == "self" {
		return map[string]any(v), true
	}
	if v[name] == nil {
		return map[string]any{}, true
	}
	return v[name], true
}

// isAbsent recognises the error of reading a field or an element that is not there, which has no type of its own.
func isAbsent(err error) bool {
	return strings.HasPrefix(err.Error(), "no such key") || strings.HasPrefix(err.Error(), "index out of bounds")
}

// native turns a value back into what a document holds.
func native(value ref.Val) any {
	switch v := value.(type) {
	case *types.Optional:
		if !v.HasValue() {
			return nil
		}
		return native(v.GetValue())
	case traits.Lister:
		var items []any
		for it := v.Iterator(); it.HasNext() == types.True; {
			items = append(items, native(it.Next()))
		}
		return items
	case traits.Mapper:
		if fields, ok := v.Value().(map[string]any); ok {
			return fields
		}
		fields := map[string]any{}
		for it := v.Iterator(); it.HasNext() == types.True; {
			key := it.Next()
			fields[asText(key.Value())] = native(v.Get(key))
		}
		return fields
	}
	return value.Value()
}

var environment = sync.OnceValues(func() (*cel.Env, error) {
	options := []cel.EnvOption{
		cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true), ext.Strings(), ext.Sets(), ext.Lists(),

		lenient("text", cel.StringType, func(v any) any { return asText(v) }),
		lenient("flag", cel.BoolType, func(v any) any { return asFlag(v) }),
		lenient("number", cel.IntType, func(v any) any { n, _ := asNumber(v); return n }),
		lenient("items", cel.ListType(cel.DynType), func(v any) any { items, _ := v.([]any); return items }),
		cel.Function("nextRun", cel.Overload("nextRun", []*cel.Type{cel.StringType, cel.DynType}, cel.DynType, cel.BinaryBinding(nextRun))),
	}
	for _, name := range []string{"self", "apiVersion", "kind", "metadata", "spec", "status"} {
		options = append(options, cel.Variable(name, cel.DynType))
	}
	options = append(options, ofCondition("isTrue", cel.BoolType, func(c any) any { return asCondition(c).isTrue() })...)
	options = append(options, ofCondition("isFalse", cel.BoolType, func(c any) any { return asCondition(c).isFalse() })...)
	options = append(options, ofCondition("reason", cel.StringType, func(c any) any { return asCondition(c).reason })...)
	options = append(options, ofCondition("condition", cel.DynType, func(c any) any { fields, _ := c.(map[string]any); return fields })...)
	return cel.NewEnv(options...)
})

// lenient declares a conversion that gives the zero value for an absent field.
func lenient(name string, result *cel.Type, convert func(any) any) cel.EnvOption {
	return cel.Function(name, cel.Overload(name, []*cel.Type{cel.DynType}, result, cel.OverloadIsNonStrict(),
		cel.UnaryBinding(func(value ref.Val) ref.Val {
			if err, failed := value.(*types.Err); failed && !isAbsent(err) {
				return value
			}
			return types.DefaultTypeAdapter.NativeToValue(convert(native(value)))
		})))
}

// ofCondition declares name(holder, type), and name(type) for the conditions of status.
func ofCondition(name string, result *cel.Type, read func(condition any) any) []cel.EnvOption {
	return []cel.EnvOption{
		cel.Function(name, cel.Overload(name, []*cel.Type{cel.DynType, cel.StringType}, result,
			cel.BinaryBinding(func(holder, conditionType ref.Val) ref.Val {
				return types.DefaultTypeAdapter.NativeToValue(read(findCondition(native(holder), asText(conditionType.Value()))))
			}))),
		cel.Macros(cel.GlobalMacro(name, 1, func(f cel.MacroExprFactory, _ ast.Expr, args []ast.Expr) (ast.Expr, *common.Error) {
			return f.NewCall(name, f.NewIdent("status"), args[0]), nil
		})),
	}
}
