// Package respond writes the JSON replies of every HTTP route, so that an error has one status everywhere.
package respond

import (
	"net/http"
	"strconv"

	"github.com/rollcall/rollcall/shared/query"
)

// The codes that only HTTP has.
const (
	Unauthorized      query.Code = "unauthorized"
	InsufficientScope query.Code = "insufficient_scope"
)

// statuses holds the codes that are not a plain 400.
var statuses = map[query.Code]int{
	Unauthorized:      http.StatusUnauthorized,
	InsufficientScope: http.StatusForbidden,
	query.Forbidden:   http.StatusForbidden,
	query.UnknownRoot: http.StatusNotFound,
	query.NotFound:    http.StatusNotFound,
	query.AmbiguousID: http.StatusConflict,
	query.Conflict:    http.StatusConflict,
	query.RateLimited: http.StatusTooManyRequests,
	query.Unavailable: http.StatusServiceUnavailable,
}

// Error writes an error with the status of its code.
func Error(w http.ResponseWriter, err *query.Error) {
	status, special := statuses[err.Code]
	if !special {
		status = http.StatusBadRequest
	}
	if err.RetryAfter > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(err.RetryAfter))
	}
	JSON(w, status, query.ErrorReply{Error: err})
}

// JSON writes a reply that no cache may keep.
func JSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_, _ = w.Write(query.Marshal(value)) // It fails only when the client has gone.
}
