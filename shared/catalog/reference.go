package catalog

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
)

// reference is how a row number or a mark was resolved. The zero value is an id that was neither.
type reference struct {
	From string `json:"from"`
	ID   string `json:"id"`
	// Cluster, Namespace and Environment are set where the mark or row narrows the answer to them.
	Cluster     string `json:"cluster,omitempty"`
	Namespace   string `json:"namespace,omitempty"`
	Environment string `json:"environment,omitempty"`
	// Listing is "agent" for a number from a listing that an agent made.
	Listing string `json:"listing,omitempty"`
}

func isReference(id string) bool { return strings.HasPrefix(id, "#") || strings.HasPrefix(id, "@") }

// dereference puts the real id in the place of #3 or @culprit.
func (c *call) dereference(request query.Fetch) (query.Fetch, reference, error) {
	if len(request.ID) > query.MaxIDBytes {
		return request, reference{}, query.Errorf(query.LimitExceeded, "id", "an id has at most %d bytes", query.MaxIDBytes)
	}
	if !isReference(request.ID) {
		return request, reference{}, nil
	}
	via := reference{From: request.ID}
	var address query.Fetch
	var err error
	if name, isMark := strings.CutPrefix(request.ID, "@"); isMark {
		address, err = c.marked(name)
	} else {
		address, via.Listing, err = c.numbered(request.ID[1:])
	}
	if err != nil {
		return request, via, err
	}
	// This credential may see less than the one that made the mark, and must not learn the name from an error.
	if visible, err := c.resolves(address); err != nil {
		return request, via, err
	} else if !visible {
		return request, via, query.Errorf(query.NotFound, "id", "what %s stood for is no longer there", query.Quote(via.From))
	}
	// A workload's id also names its service, and a mark stands for that id.
	if strings.HasPrefix(via.From, "@") && address.Root == view.ResourceRoot && strings.EqualFold(request.Root, view.EntityRoot) {
		address.Root = view.EntityRoot
	}
	if request.Root != "" && !strings.EqualFold(request.Root, address.Root) {
		return request, via, query.Errorf(query.InvalidValue, "root", "%s stands for a row of %s", query.Quote(via.From), address.Root).
			Suggesting([]string{address.Root})
	}
	via.ID, via.Cluster, via.Namespace, via.Environment = address.ID, address.Cluster, address.Namespace, address.Environment
	return query.Fetch{
		Root: address.Root, ID: address.ID, Detail: request.Detail,
		Cluster:     cmp.Or(request.Cluster, address.Cluster),
		Namespace:   cmp.Or(request.Namespace, address.Namespace),
		Environment: cmp.Or(request.Environment, address.Environment),
	}, via, nil
}

func (c *call) resolves(address query.Fetch) (bool, error) {
	_, err := c.view.Find(address)
	if _, isTyped := errors.AsType[*query.Error](err); isTyped {
		return false, nil
	}
	return err == nil, err
}

// dereferenceTerms lets a query say {"id":"@culprit"} or, of a workload's events, {"workload":"@culprit"}.
func (c *call) dereferenceTerms(request query.Request) error {
	const mostReferences = 20
	seen := 0
	for _, term := range request.Where.AllTerms() {
		root, read := referredBy(strings.ToLower(request.From), term.Field)
		for i, value := range term.Values {
			if root == "" || !isReference(value) || !slices.Contains([]query.Op{query.Eq, query.Ne, query.In, query.NotIn}, term.Op) {
				continue
			}
			if seen++; seen > mostReferences {
				return query.Errorf(query.LimitExceeded, term.Field, "a query holds at most %d marks and row numbers", mostReferences)
			}
			address, _, err := c.dereference(query.Fetch{Root: root, ID: value})
			if err != nil {
				return err
			}
			target, err := c.view.Find(address)
			if err != nil {
				return err
			}
			names := target.Values(read)
			if len(names) != 1 {
				return query.Errorf(query.InvalidValue, term.Field, "%s stands for workloads of several names: filter on service", query.Quote(value)).
					Suggesting([]string{"service"})
			}
			term.Values[i] = names[0]
		}
	}
	return nil
}

// referredBy gives the root and facet that a reference in a term is read from, or nothing for a term that takes none.
func referredBy(from, field string) (root string, read facet.Handle) {
	switch {
	case field == engine.ID:
		return from, facet.ID
	case field == "workload" && from == "proposal":
		return view.ResourceRoot, facet.ID
	case field == "workload":
		return view.ResourceRoot, facet.Workload
	case field == "service", field == "name" && from == view.ResourceRoot:
		return view.ResourceRoot, facet.Name
	}
	return "", read
}

// prepend makes a reply say what the reference stood for.
func (r reference) prepend(reply json.RawMessage) json.RawMessage {
	if r.From == "" {
		return reply
	}
	r.From, r.ID, r.Cluster = query.Clip(r.From), query.Clip(r.ID), query.Clip(r.Cluster)
	return slices.Concat([]byte(`{"resolved":`), query.Marshal(r), []byte(","), reply[1:])
}
