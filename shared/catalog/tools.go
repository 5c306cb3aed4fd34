package catalog

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/analysis/proposal"
	"github.com/rollcall/rollcall/shared/catalog/roots/review"
	"github.com/rollcall/rollcall/shared/query"
)

// Describe says what a root holds for the caller or, with no root, which roots there are.
func (c *Catalog) Describe(ctx context.Context, caller auth.Caller, root string) (json.RawMessage, error) {
	return c.serve(ctx, caller, DescribeTool, nil, func(c *call) (json.RawMessage, error) {
		c.entry.Root = query.Clip(root)
		return c.view.Describe(strings.TrimSpace(root))
	})
}

// Query answers the arguments of the query tool.
func (c *Catalog) Query(ctx context.Context, caller auth.Caller, arguments json.RawMessage) (json.RawMessage, error) {
	return c.serve(ctx, caller, QueryTool, arguments, func(c *call) (json.RawMessage, error) {
		request, err := query.Decode(arguments)
		if err != nil {
			return nil, err
		}
		c.entry.Root = query.Clip(request.From)
		if err := c.dereferenceTerms(request); err != nil {
			return nil, err
		}
		if c.view, err = c.view.At(request.At, request.From); err != nil {
			return nil, err
		}
		listing, err := c.view.Query(request)
		if err != nil {
			return nil, err
		}
		c.entry.Rows = len(listing.Rows)
		for _, hint := range listing.Hints {
			if hint.Code == "unknown_value" {
				c.entry.Unknown = append(c.entry.Unknown, hint.Field+"="+hint.Value)
			}
		}
		if err := c.remember(request, listing); err != nil {
			c.options.Logger.ErrorContext(ctx, "a listing was not stored", "tenant", caller.Tenant, "error", err)
			listing.Hints = append(listing.Hints, query.Hint{
				Code: "not_remembered", Message: "these rows could not be stored, so row numbers still mean the listing before",
			})
		}
		return listing.JSON(), nil
	})
}

// Fetch answers for one thing. Its id may be a row number such as #3, or a mark such as @culprit.
func (c *Catalog) Fetch(ctx context.Context, caller auth.Caller, request query.Fetch) (json.RawMessage, error) {
	return c.serve(ctx, caller, FetchTool, query.Marshal(request), func(c *call) (json.RawMessage, error) {
		c.entry.Root = query.Clip(request.Root)
		at := request.At
		request, via, err := c.dereference(request)
		if err == nil {
			c.view, err = c.view.At(at, request.Root)
		}
		if err != nil {
			return nil, err
		}
		reply, err := c.view.Fetch(request)
		if failure, failed := errors.AsType[*query.Error](err); failed && failure.Code == query.NotFound {
			c.entry.Unknown = append(c.entry.Unknown, "id="+query.Clip(request.ID))
		}
		if err != nil {
			return nil, err
		}
		c.entry.Rows = 1
		return via.prepend(reply), nil
	})
}

// Refuse limits and audits a call that its transport could not pass on, such as one to a tool that does
// not exist. It returns the cause, unless the call is refused for another reason first.
func (c *Catalog) Refuse(ctx context.Context, caller auth.Caller, tool string, arguments json.RawMessage, cause error) error {
	_, err := c.serve(ctx, caller, tool, arguments, func(*call) (json.RawMessage, error) { return nil, cause })
	return err
}

// Propose records a patch for a person to review. Nothing in Rollcall applies one.
func (c *Catalog) Propose(ctx context.Context, caller auth.Caller, arguments json.RawMessage) (json.RawMessage, error) {
	// The patch stays out of the audit log: one that is refused may hold a secret.
	return c.serve(ctx, caller, ProposeTool, nil, func(c *call) (json.RawMessage, error) {
		request, err := proposal.DecodeRequest(arguments)
		if err != nil {
			return nil, err
		}
		c.entry.Root, c.entry.Request = "proposal", string(query.Marshal(request.Target))
		if request.Target, _, err = c.dereference(request.Target); err != nil {
			return nil, err
		}
		return review.Propose(c.view, request)
	})
}
