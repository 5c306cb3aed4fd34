package cli

import (
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/rollcall/rollcall/cli/exit"
	"github.com/rollcall/rollcall/cli/render"
	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/shared/catalog/spelling"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
)

type getCommand struct {
	Kind          string   `arg:"" help:"A kind in any of kubectl's spellings, KIND/NAME, or a root."`
	Names         []string `arg:"" optional:"" name:"name" help:"Only the objects of these names."`
	AllNamespaces bool     `short:"A" help:"Every namespace, which is also the default. It overrules --namespace."`
	Selector      string   `short:"l" placeholder:"SELECTOR" help:"A label selector, as kubectl takes it."`
	placeFlags
	listFlags
}

func (*getCommand) Help() string {
	return `It reads every page, and prints a line for each object in each cluster.

Examples:

  rollcall get pods -n shop -l app=checkout --demo
  rollcall get deploy checkout -o wide --all-contexts
  rollcall get certificates -A -o csv --all-contexts`
}

func (c *getCommand) Run(ctx context.Context, term *render.Terminal) error {
	if kind, name, joined := strings.Cut(c.Kind, "/"); joined {
		c.Kind, c.Names = kind, append(c.Names, name)
	}
	if spelling.Matches(c.Kind, kinds.Node) {
		c.Kind = view.NodeRoot
	}
	clusterScoped := func(kind *kinds.Kind) bool { return kind.ClusterScoped && spelling.Matches(c.Kind, kind.GroupKind) }
	if c.AllNamespaces || slices.ContainsFunc(kinds.All, clusterScoped) {
		c.Namespace = ""
	}
	selector, err := labels.Parse(c.Selector)
	if err != nil {
		return exit.Usagef("--selector: %w", err)
	}
	get, layout := c.objects, render.Layout{Flat: true}
	if spelling.Matches(c.Kind, kinds.Pod) {
		get, layout.WideOnly = c.pods, []string{"node", "workload"}
	}
	return c.list(ctx, term, layout, func(a asker) (query.Reply, error) {
		reply, err := get(ctx, a, selector)
		// That a kind was read as its root is news only to one who asked with query.
		reply.Hints = slices.DeleteFunc(reply.Hints, func(hint query.Hint) bool { return hint.Code == "read_as" })
		if err == nil && len(reply.Rows) == 0 && len(c.Names) > 0 && !c.ExitCode {
			return reply, c.notFound(reply)
		}
		return reply, err
	})
}

func (c *getCommand) objects(ctx context.Context, a asker, selector labels.Selector) (query.Reply, error) {
	from, where := c.Kind, labelConditions("label.", selector)
	// resource knows more of a workload than object does, such as how many pods are ready.
	if i := slices.IndexFunc(snapshot.ControllerKinds, func(kind snapshot.GroupKind) bool { return spelling.Matches(c.Kind, kind) }); i >= 0 {
		from = view.ResourceRoot
		where.Set("kind", snapshot.ControllerKinds[i].Kind)
	}
	root, err := describe(ctx, a, from)
	if err != nil {
		return query.Reply{}, err
	}
	if len(c.Names) > 0 && root.Root == view.ResourceRoot {
		// There, name is the service key that instances are merged on.
		where.Set("workload", c.Names)
	} else if len(c.Names) > 0 {
		where.Set("name", c.Names)
	}
	place := c.placeFlags
	if !hasFacet(root, "namespace") {
		place.Namespace = ""
	}
	arguments := place.within(from, where)
	if c.Output == "wide" {
		arguments.widen(root, nil, wideFacets)
	} else {
		arguments.widen(root, nil, []string{"host", "expires_at", "quota_used"})
	}
	return arguments.sendAll(ctx, a)
}

func (f placeFlags) within(from string, where query.Object) queryArguments {
	return queryArguments{"from": query.Marshal(from), "where": where.JSON(), "filter": query.Marshal(strings.Join(f.terms(), ","))}
}

// labelConditions is a selector as a query's where, in which a name may come twice.
func labelConditions(prefix string, selector labels.Selector) (where query.Object) {
	type operators = map[query.Op]any
	requirements, _ := selector.Requirements()
	for _, r := range requirements {
		facet, values := prefix+r.Key(), r.ValuesUnsorted()
		switch r.Operator() {
		case selection.Exists, selection.DoesNotExist:
			where.Set(facet, operators{query.Exists: r.Operator() == selection.Exists})
		case selection.NotEquals, selection.NotIn:
			// To Kubernetes, an object without the label differs from every value.
			where.Set("any_of", []map[string]operators{{facet: {query.NotIn: values}}, {facet: {query.Exists: false}}})
		case selection.GreaterThan, selection.LessThan:
			where.Set(facet, operators{query.Op(r.Operator()): values[0]})
		default:
			where.Set(facet, values)
		}
	}
	return where
}

func (c *getCommand) notFound(reply query.Reply) error {
	err := query.Errorf(query.NotFound, "name", "no %s named %s", c.Kind, query.Join(c.Names))
	err.Coverage = reply.Coverage
	for _, hint := range reply.Hints {
		if slices.Contains(c.Names, hint.Value) {
			err.DidYouMean = hint.DidYouMean
		} else if strings.HasSuffix(hint.Code, "_omitted") {
			err.Message += "; " + hint.Message
		}
	}
	return err
}
