package admin

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/access/ratelimit"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/access/token"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/respond"
)

const maxRequestBytes = 16 << 10

// Handler serves the routes, without /t/{tenant}. It takes the caller from the request's context.
func (a *Service) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /v1/tokens", route(a, http.StatusOK, func(r *http.Request, caller auth.Caller) (TokenList, error) {
		return a.Tokens(r.Context(), caller)
	}))
	mux.Handle("POST /v1/tokens", route(a, http.StatusCreated, a.postToken))
	mux.Handle("DELETE /v1/tokens", route(a, http.StatusOK, a.deleteTokens))
	mux.Handle("DELETE /v1/tokens/{id}", route(a, http.StatusOK, func(r *http.Request, caller auth.Caller) (Revoked, error) {
		return a.Revoke(r.Context(), caller, r.PathValue("id"))
	}))
	mux.Handle("GET /v1/tenant", route(a, http.StatusOK, func(r *http.Request, caller auth.Caller) (tenant.Settings, error) {
		return a.Settings(r.Context(), caller)
	}))
	mux.Handle("PUT /v1/tenant", route(a, http.StatusOK, a.putTenant))
	for path, kind := range map[string]snapshot.SourceKind{"clusters": snapshot.ClusterSource, "repositories": snapshot.RepositorySource} {
		mux.Handle("DELETE /v1/"+path+"/{name...}", route(a, http.StatusOK, func(r *http.Request, caller auth.Caller) (Revoked, error) {
			return a.RemoveSource(r.Context(), caller, snapshot.Source{Kind: kind, Name: r.PathValue("name")})
		}))
	}
	for path, methods := range map[string]string{
		"/v1/tokens": "GET, POST, DELETE", "/v1/tokens/{id}": "DELETE", "/v1/tenant": "GET, PUT", "/v1/clusters/": "DELETE", "/v1/repositories/": "DELETE",
	} {
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Allow", methods)
			respond.JSON(w, http.StatusMethodNotAllowed, query.ErrorReply{Error: query.Errorf(query.InvalidQuery, "", "this route takes %s", methods)})
		})
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		respond.Error(w, query.Errorf(query.NotFound, "", "there is no such route"))
	})
	return mux
}

// route puts the rate limit before an operation, and turns its result into a reply.
func route[Reply any](a *Service, status int, operate func(*http.Request, auth.Caller) (Reply, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		caller, ok := auth.FromContext(r.Context())
		if !ok {
			respond.Error(w, query.Errorf(respond.Unauthorized, "", "this route needs a valid bearer token"))
			return
		}
		wait, err := a.limiter.Allow(r.Context(), caller)
		if wait > 0 {
			err = ratelimit.Refusal("too many calls", wait)
		}
		var reply Reply
		if err == nil {
			reply, err = operate(r, caller)
		}
		switch refused := refusal(err); {
		case err == nil:
			respond.JSON(w, status, reply)
		case refused != nil:
			respond.Error(w, refused)
		default:
			a.logger.ErrorContext(r.Context(), "administration failed", "route", r.Pattern, "tenant", caller.Tenant, "cause", err)
			respond.Error(w, query.Errorf(query.Unavailable, "", "the store cannot be reached now; try again"))
		}
	}
}

func (a *Service) postToken(r *http.Request, caller auth.Caller) (token.Minted, error) {
	var request TokenRequest
	decoder := json.NewDecoder(http.MaxBytesReader(nil, r.Body, maxRequestBytes))
	// A misspelt "clusters" must not give a token for all of them.
	decoder.DisallowUnknownFields()
	switch err := decoder.Decode(&request); {
	case errors.As(err, new(*http.MaxBytesError)):
		return token.Minted{}, query.Errorf(query.LimitExceeded, "", "the request is larger than %d bytes", maxRequestBytes)
	case errors.Is(err, io.EOF), err == nil && decoder.More():
		return token.Minted{}, query.Errorf(query.InvalidValue, "", "the body must be one JSON object; {} asks for the defaults")
	case err != nil:
		return token.Minted{}, query.Errorf(query.InvalidValue, "", "the body is not a token request: %.200s", err)
	}
	return a.Mint(r.Context(), caller, request)
}

func (a *Service) deleteTokens(r *http.Request, caller auth.Caller) (Revoked, error) {
	user := r.URL.Query().Get("user")
	if user == "" {
		return Revoked{}, query.Errorf(query.InvalidValue, "user", "name a token with /v1/tokens/ID, or a person with ?user=")
	}
	return a.RevokeUser(r.Context(), caller, user)
}

func (a *Service) putTenant(r *http.Request, caller auth.Caller) (tenant.Settings, error) {
	settings, err := tenant.Parse(r.Body)
	if err != nil {
		return tenant.Settings{}, query.Errorf(query.InvalidValue, "", "%.2000s", err)
	}
	return a.Apply(r.Context(), caller, settings)
}
