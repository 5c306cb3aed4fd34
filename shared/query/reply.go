// Package query is the query language: its requests, replies and errors. It knows no root.
package query

import (
	"encoding/json"
	"time"
)

// Reply is the answer to a query.
type Reply struct {
	Rows       []json.RawMessage `json:"rows"`
	Total      int               `json:"total"`
	NextCursor string            `json:"next_cursor,omitempty"`
	Coverage   *Coverage         `json:"coverage,omitempty"`
	Hints      []Hint            `json:"hints,omitempty"`
}

// Coverage says which clusters an answer rests on. Each list holds ten at most, beside its total.
type Coverage struct {
	// Clusters is how many answered.
	Clusters int `json:"clusters"`
	// Repositories is how many answered, on the roots that read them.
	Repositories int `json:"repositories,omitempty"`
	// AsOf is the oldest of their last reports.
	AsOf         time.Time   `json:"as_of,omitzero"`
	Missing      []Shortfall `json:"missing,omitempty"`
	MissingTotal int         `json:"missing_total,omitempty"`
	Stale        []Shortfall `json:"stale,omitempty"`
	StaleTotal   int         `json:"stale_total,omitempty"`
	Gaps         []Shortfall `json:"gaps,omitempty"`
	GapsTotal    int         `json:"gaps_total,omitempty"`
}

// Shortfall is a cluster, or a part of one, that an answer does not cover.
type Shortfall struct {
	Cluster   string    `json:"cluster"`
	Kinds     []string  `json:"kinds,omitempty"`
	Namespace string    `json:"namespace,omitempty"`
	Cause     string    `json:"cause,omitempty"`
	AsOf      time.Time `json:"as_of,omitzero"`
}

// Hint explains a reply that may surprise.
type Hint struct {
	Code       string   `json:"code"`
	Field      string   `json:"field,omitempty"`
	Value      string   `json:"value,omitempty"`
	Count      int      `json:"count,omitempty"`
	Clusters   []string `json:"clusters,omitempty"`
	DidYouMean []string `json:"did_you_mean,omitempty"`
	Message    string   `json:"message,omitempty"`
}

// Fetch asks for one thing by its id.
type Fetch struct {
	Root        string `json:"root"`
	ID          string `json:"id"`
	Detail      string `json:"detail,omitempty"`
	Cluster     string `json:"cluster,omitempty"`
	Namespace   string `json:"namespace,omitempty"`
	Environment string `json:"environment,omitempty"`
	// At is a time, or a time ago, to answer as of.
	At string `json:"at,omitempty"`
	// Cursor is the next_cursor of a reply that comes in pages.
	Cursor string `json:"cursor,omitempty"`
}

// JSON is the reply as it goes over the wire. It spares the rows a second pass through the encoder.
func (r Reply) JSON() json.RawMessage {
	var reply Object
	reply.Set("rows", r.Rows)
	reply.Set("total", r.Total)
	if r.NextCursor != "" {
		reply.Set("next_cursor", r.NextCursor)
	}
	if r.Coverage != nil {
		reply.Set("coverage", r.Coverage)
	}
	if len(r.Hints) > 0 {
		reply.Set("hints", r.Hints)
	}
	return reply.JSON()
}
