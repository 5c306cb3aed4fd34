package push

import (
	"fmt"
	"net/http"
)

// Code names why a push was refused.
type Code string

// The refusals.
const (
	Malformed      Code = "malformed_push"
	Truncated      Code = "truncated_push"
	Oversized      Code = "oversized_push"
	OverCompressed Code = "over_compressed_push"
	NewerFormat    Code = "newer_format"
	InvalidRecord  Code = "invalid_record"
	MediaType      Code = "unsupported_media_type"
	Unauthorized   Code = "unauthorized"
	Forbidden      Code = "forbidden"
	WrongSource    Code = "wrong_source"
	// BaseMismatch asks for the whole state.
	BaseMismatch Code = "generation_mismatch"
	OutOfOrder   Code = "out_of_order"
	// OtherCluster is a push under a name that another cluster is reporting as.
	OtherCluster Code = "other_cluster"
	// MissingPiece asks for every piece again.
	MissingPiece Code = "missing_piece"
	Unavailable  Code = "unavailable"
)

var statuses = map[Code]int{
	Oversized:      http.StatusRequestEntityTooLarge,
	OverCompressed: http.StatusRequestEntityTooLarge,
	MediaType:      http.StatusUnsupportedMediaType,
	Unauthorized:   http.StatusUnauthorized,
	Forbidden:      http.StatusForbidden,
	WrongSource:    http.StatusForbidden,
	BaseMismatch:   http.StatusConflict,
	OutOfOrder:     http.StatusConflict,
	OtherCluster:   http.StatusConflict,
	MissingPiece:   http.StatusConflict,
	Unavailable:    http.StatusServiceUnavailable,
}

// Error is a refusal. The last good snapshot is still served.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	Status  int    `json:"-"`
}

// Refuse makes an Error with its code's HTTP status.
func Refuse(code Code, format string, args ...any) *Error {
	status, ok := statuses[code]
	if !ok {
		status = http.StatusBadRequest
	}
	return &Error{Code: code, Message: fmt.Sprintf(format, args...), Status: status}
}

func (e *Error) Error() string { return e.Message + " (" + string(e.Code) + ")" }

// Temporary reports whether a later push may succeed with nobody's help.
func (e *Error) Temporary() bool {
	return e.Code == Truncated || e.Status >= http.StatusInternalServerError || e.Status == http.StatusConflict ||
		e.Status == http.StatusTooManyRequests || e.Status == http.StatusRequestTimeout
}

// ErrorReply is the body of a refusal.
type ErrorReply struct {
	Error *Error `json:"error"`
}
