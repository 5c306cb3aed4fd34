package aws

import (
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/aws/aws-lambda-go/events"
)

// gateway serves the template's REST APIs, with the habits of API Gateway that a mistake would run into.
type gateway struct {
	apis map[string]*restAPI
	// mappings are the custom domain's. Without one, an API is served under its stage's name.
	mappings    map[string]basePathMapping
	permissions map[string]permission
	functions   map[string]*Function
	// authorized is the authorizer's cache, which never expires within a test.
	authorized sync.Map
}

type basePathMapping struct{ BasePath, RestAPIID string }

type permission struct {
	FunctionName, Principal string
	SourceArn               patterns
}

func (g *gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	api, routePath, eventPath := g.locate(r.URL.EscapedPath())
	if api == nil {
		http.Error(w, `{"message":"Forbidden"}`, http.StatusForbidden)
		return
	}
	resource, method, ok := api.route(r.Method, routePath)
	if !ok {
		api.refuse(w, "MISSING_AUTHENTICATION_TOKEN", http.StatusForbidden, nil)
		return
	}
	event := events.APIGatewayProxyRequest{
		Resource: resource, Path: eventPath, PathParameters: pathParameters(resource, routePath), HTTPMethod: r.Method,
		MultiValueHeaders: map[string][]string{}, MultiValueQueryStringParameters: r.URL.Query(),
		RequestContext: events.APIGatewayProxyRequestContext{DomainName: r.Host, Stage: api.StageName, RequestID: rand.Text()},
	}
	// Names arrive as the client wrote them, which over HTTP/2 is in lower case.
	for name, values := range r.Header {
		event.MultiValueHeaders[strings.ToLower(name)] = values
	}
	methodARN := executeARN(api, api.StageName+"/"+r.Method+routePath)
	for _, requirement := range method.Security {
		for scheme := range requirement {
			if !g.authorize(w, api, api.DefinitionBody.Components.SecuritySchemes[scheme].Authorizer, routePath, methodARN, &event) {
				return
			}
		}
	}
	g.integrate(w, r, api, method.Integration.URI, methodARN, event)
}

// locate finds a path's API. An event's path keeps a base path, but not a stage.
func (g *gateway) locate(path string) (api *restAPI, routePath, eventPath string) {
	first, rest, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	for _, mapping := range g.mappings {
		switch mapping.BasePath {
		case "":
			api = g.apis[mapping.RestAPIID]
		case first:
			return g.apis[mapping.RestAPIID], "/" + rest, path
		}
	}
	if len(g.mappings) > 0 {
		return api, path, path
	}
	for _, api := range g.apis {
		if api.StageName == first && !api.DisableExecuteAPIEndpoint {
			return api, "/" + rest, "/" + rest
		}
	}
	return nil, "", ""
}

// authorize leaves the base path out of the authorizer's event, since nothing promises that it is there.
func (g *gateway) authorize(w http.ResponseWriter, api *restAPI, settings authorizer, routePath, methodARN string, event *events.APIGatewayProxyRequest) bool {
	var verdict struct {
		PrincipalID    string
		PolicyDocument Policy
		Context        map[string]any
	}
	cacheKey := api.id + fmt.Sprint(event.MultiValueHeaders["authorization"])
	if cached, ok := g.authorized.Load(cacheKey); ok {
		event.RequestContext.Authorizer = cached.(map[string]any)
		return true
	}
	err := g.invoke(settings.AuthorizerURI, executeARN(api, "authorizers/id"), events.APIGatewayCustomAuthorizerRequestTypeRequest{
		Type: "REQUEST", MethodArn: methodARN, Resource: event.Resource, Path: routePath, HTTPMethod: event.HTTPMethod,
		PathParameters: event.PathParameters, MultiValueHeaders: event.MultiValueHeaders,
		RequestContext: events.APIGatewayCustomAuthorizerRequestTypeRequestContext{RequestID: event.RequestContext.RequestID},
	}, &verdict)
	if failure, ok := errors.AsType[*FunctionError](err); ok && failure.Message == "Unauthorized" {
		api.refuse(w, "UNAUTHORIZED", http.StatusUnauthorized, nil)
		return false
	}
	passed := map[string]any{"principalId": verdict.PrincipalID}
	for name, value := range verdict.Context {
		switch value.(type) {
		case string, float64, bool:
			passed[name] = fmt.Sprint(value)
		default:
			err = errors.New("a context value must be a string, a number or a boolean")
		}
	}
	if err != nil {
		api.refuse(w, "AUTHORIZER_FAILURE", http.StatusInternalServerError, nil)
		return false
	}
	if !verdict.PolicyDocument.Allows(Access{Action: "execute-api:Invoke", Resource: methodARN}) {
		api.refuse(w, "ACCESS_DENIED", http.StatusForbidden, passed)
		return false
	}
	if settings.TTL == nil || *settings.TTL > 0 {
		g.authorized.Store(cacheKey, passed)
	}
	event.RequestContext.Authorizer = passed
	return true
}

var remappedHeaders = []string{"Www-Authenticate", "Authorization", "Connection", "Date", "Server"}

func (g *gateway) integrate(w http.ResponseWriter, r *http.Request, api *restAPI, uri, methodARN string, event events.APIGatewayProxyRequest) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	event.Body = strings.ToValidUTF8(string(body), "\uFFFD")
	if api.binary(r.Header.Get("Content-Type")) {
		event.Body, event.IsBase64Encoded = base64.StdEncoding.EncodeToString(body), true
	}
	var reply events.APIGatewayProxyResponse
	err = g.invoke(uri, methodARN, event, &reply)
	body = []byte(reply.Body)
	if err == nil && reply.IsBase64Encoded && api.binary(r.Header.Get("Accept")) {
		body, err = base64.StdEncoding.DecodeString(reply.Body)
	}
	switch {
	case errors.Is(err, errPayloadTooLarge):
		api.refuse(w, "REQUEST_TOO_LARGE", http.StatusRequestEntityTooLarge, nil)
		return
	case err != nil || reply.StatusCode == 0:
		api.refuse(w, "INTEGRATION_FAILURE", http.StatusBadGateway, nil)
		return
	}
	for name, values := range reply.MultiValueHeaders {
		if name = http.CanonicalHeaderKey(name); slices.Contains(remappedHeaders, name) {
			name = "X-Amzn-Remapped-" + name
		}
		w.Header()[name] = values
	}
	w.Header().Del("Content-Length")
	w.WriteHeader(reply.StatusCode)
	_, _ = w.Write(body)
}

// invoke calls the function that a URI names, if the template lets the source do so.
func (g *gateway) invoke(uri, sourceARN string, event, reply any) error {
	_, id, _ := strings.Cut(strings.TrimSuffix(uri, "/invocations"), "lambda:path/2015-03-31/functions/"+arn(functionType, ""))
	for _, granted := range g.permissions {
		if granted.FunctionName == id && granted.Principal == "apigateway.amazonaws.com" && granted.SourceArn.match(sourceARN) {
			return g.functions[id].Invoke(event, reply)
		}
	}
	return fmt.Errorf("%s may not invoke %s", sourceARN, uri)
}

func executeARN(api *restAPI, rest string) string {
	return "arn:aws:execute-api:" + region + ":" + accountID + ":" + api.id + "/" + rest
}
