package query

import "fmt"

// Code is the stable name of an error.
type Code string

// The errors that a caller can get.
const (
	UnknownRoot     Code = "unknown_root"
	UnknownField    Code = "unknown_field"
	InvalidOperator Code = "invalid_operator"
	InvalidValue    Code = "invalid_value"
	InvalidQuery    Code = "invalid_query"
	NotFound        Code = "not_found"
	AmbiguousID     Code = "ambiguous_id"
	LimitExceeded   Code = "limit_exceeded"
	RateLimited     Code = "rate_limited"
	Unavailable     Code = "unavailable"
	Forbidden       Code = "forbidden"
	Conflict        Code = "conflict"
)

// Error is an error as data, written for the caller who must correct it.
type Error struct {
	Code       Code        `json:"code"`
	Field      string      `json:"field,omitempty"`
	Message    string      `json:"message"`
	DidYouMean []string    `json:"did_you_mean,omitempty"`
	Candidates []Candidate `json:"candidates,omitempty"`
	// RetryAfter is the seconds to wait, with RateLimited.
	RetryAfter int `json:"retry_after_seconds,omitempty"`
	// Coverage says, with NotFound, where the thing could not be looked for.
	Coverage *Coverage `json:"coverage,omitempty"`
	// Unknown is what was asked for and does not exist, as "detail:metrics". Only the audit log gets it.
	Unknown string `json:"-"`
}

// Candidate is one of the things that an ambiguous id could mean.
type Candidate struct {
	ID        string `json:"id"`
	Cluster   string `json:"cluster,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	Status    string `json:"status,omitempty"`
}

func (e *Error) Error() string { return string(e.Code) + ": " + e.Message }

// Errorf makes an Error about a field, which may be empty.
func Errorf(code Code, field, format string, args ...any) *Error {
	return &Error{Code: code, Field: Clip(field), Message: fmt.Sprintf(format, args...)}
}

// Suggesting adds the names that the caller may have meant.
func (e *Error) Suggesting(names []string) *Error {
	e.DidYouMean = names
	return e
}

// Lacking records that there is no such thing of a kind.
func (e *Error) Lacking(kind, name string) *Error {
	e.Unknown = kind + ":" + Clip(name)
	return e
}

// ErrorReply is an Error as it goes over the wire.
type ErrorReply struct {
	Error *Error `json:"error"`
}
