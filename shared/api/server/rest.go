package server

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/model/version"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/respond"
)

// restRoute is an operation over HTTP. A POST has its arguments in the body, and any other in the URL.
type restRoute struct {
	method, path string
	run          operation
}

var restRoutes = []restRoute{
	{http.MethodGet, "/v1/schema", describe},
	{http.MethodGet, "/v1/schema/{root}", describe},
	{http.MethodPost, "/v1/query", Catalog.Query},
	{http.MethodGet, "/v1/fetch/{root}", fetch},
	{http.MethodGet, "/v1/marks", listMarks},
	{http.MethodPost, "/v1/marks", mark},
	{http.MethodDelete, "/v1/marks/{name}", decoding("mark", markName, Catalog.Unmark)},
	{http.MethodPost, "/v1/proposals", Catalog.Propose},
	{http.MethodGet, "/v1/whoami", whoAmI},
}

// Identity is the reply of /v1/whoami.
type Identity struct {
	auth.Caller
	// Tools are the MCP tools that the credential lists.
	Tools   []string `json:"tools"`
	Version string   `json:"version"`
}

func whoAmI(_ Catalog, _ context.Context, caller auth.Caller, _ json.RawMessage) (json.RawMessage, error) {
	return query.Marshal(Identity{Caller: caller, Tools: toolNames(caller), Version: version.String()}), nil
}

func listMarks(catalog Catalog, ctx context.Context, caller auth.Caller, _ json.RawMessage) (json.RawMessage, error) {
	return catalog.Marks(ctx, caller)
}

func markName(arguments json.RawMessage) (string, error) {
	mark, err := query.DecodeMark(arguments)
	return mark.Name, err
}

func (d *dispatcher) mountREST(mux *http.ServeMux) {
	methods := map[string][]string{}
	for _, route := range restRoutes {
		mux.Handle(route.method+" "+route.path, d.restHandler(route))
		methods[route.path] = append(methods[route.path], route.method)
	}
	for path, allowed := range methods {
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) { wrongMethod(w, allowed...) })
	}
}

func (d *dispatcher) restHandler(route restRoute) http.HandlerFunc {
	readArguments := argumentsInURL
	if route.method == http.MethodPost {
		readArguments = argumentsInBody
	}
	return func(w http.ResponseWriter, r *http.Request) {
		arguments, err := readArguments(r)
		if errors.Is(err, errBodyTooLarge) {
			respond.JSON(w, http.StatusRequestEntityTooLarge, query.ErrorReply{Error: errBodyTooLarge})
			return
		}
		if err != nil {
			respond.Error(w, d.forCaller(err))
			return
		}
		caller, _ := auth.FromContext(r.Context())
		reply, err := d.run(r.Context(), route.run, caller, arguments)
		if err != nil {
			respond.Error(w, d.forCaller(err))
			return
		}
		respond.JSON(w, http.StatusOK, reply)
	}
}

var errBodyTooLarge = query.Errorf(query.LimitExceeded, "", "the request is larger than %d bytes", query.MaxRequestBytes)

func argumentsInBody(r *http.Request) (json.RawMessage, error) {
	body, err := io.ReadAll(io.LimitReader(r.Body, query.MaxRequestBytes+1))
	if err != nil {
		return nil, query.Errorf(query.InvalidQuery, "", "the request's body was cut off")
	}
	if len(body) > query.MaxRequestBytes {
		return nil, errBodyTooLarge
	}
	return body, nil
}

// argumentsInURL keeps unknown and repeated parameters, so that the decoder refuses them:
// a misspelled ?cluster= must not widen the answer without a word.
func argumentsInURL(r *http.Request) (json.RawMessage, error) {
	parameters, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return nil, query.Errorf(query.InvalidQuery, "", "the URL's query is malformed: %v", err)
	}
	for _, name := range []string{"root", "name"} {
		if value := r.PathValue(name); value != "" {
			parameters.Add(name, value)
		}
	}
	var arguments query.Object
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		for _, value := range parameters[name] {
			arguments.Set(name, value)
		}
	}
	return arguments.JSON(), nil
}

func wrongMethod(w http.ResponseWriter, allowed ...string) {
	list := strings.Join(allowed, ", ")
	w.Header().Set("Allow", list)
	respond.JSON(w, http.StatusMethodNotAllowed, query.ErrorReply{Error: query.Errorf(query.InvalidQuery, "", "this route takes %s", list)})
}
