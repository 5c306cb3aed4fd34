// Package gateway joins Rollcall's handlers to API Gateway: the authorizer puts a caller into the
// request's context, and the functions behind it take the caller from there and from nowhere else.
package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/awslabs/aws-lambda-go-api-proxy/core"
	"github.com/awslabs/aws-lambda-go-api-proxy/httpadapter"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/access/gate"
)

// The keys of the authorizer's context. The ACCESS_DENIED response in template.yaml shows the reason.
const (
	callerKey = "caller"
	reasonKey = "reason"
)

// API Gateway answers 401 for exactly this text, and 5xx for any other error.
var errUnauthorized = errors.New("Unauthorized")

type (
	// Proxy is a function behind the gateway.
	Proxy = func(context.Context, events.APIGatewayProxyRequest) (events.APIGatewayProxyResponse, error)
	// Authorizer is a REQUEST authorizer.
	Authorizer = func(context.Context, events.APIGatewayCustomAuthorizerRequestTypeRequest) (events.APIGatewayCustomAuthorizerResponse, error)
)

// Authorize makes an authorizer of a gate.
func Authorize(g *gate.Gate) Authorizer {
	return func(ctx context.Context, event events.APIGatewayCustomAuthorizerRequestTypeRequest) (verdict events.APIGatewayCustomAuthorizerResponse, err error) {
		// Reading the request as Serve does keeps the two from seeing different routes in one path.
		request, err := new(core.RequestAccessor).EventToRequest(events.APIGatewayProxyRequest{
			HTTPMethod: event.HTTPMethod, Path: wholePath(event.Path, event.PathParameters),
			Headers: event.Headers, MultiValueHeaders: event.MultiValueHeaders,
		})
		if err != nil {
			return verdict, errUnauthorized
		}
		caller, err := g.Check(ctx, request.Method, request.URL.Path, request.Header)
		if errors.Is(err, gate.ErrUnauthorized) {
			return verdict, errUnauthorized
		}
		if lacking, ok := errors.AsType[*gate.ScopeError](err); ok {
			return decide("Deny", event.MethodArn, caller, reasonKey, lacking.Error()), nil
		}
		if err != nil {
			return verdict, err
		}
		encoded, err := json.Marshal(caller)
		return decide("Allow", event.MethodArn, caller, callerKey, string(encoded)), err
	}
}

// wholePath puts the base path /t back on a request to the tenants' API. Only a proxy event is documented
// to keep it, while every event of that API has the path parameter "tenant".
func wholePath(path string, parameters map[string]string) string {
	if tenant := parameters["tenant"]; tenant != "" && !strings.HasPrefix(path+"/", "/t/"+tenant+"/") {
		return "/t" + path
	}
	return path
}

func decide(effect, methodARN string, caller auth.Caller, key, value string) events.APIGatewayCustomAuthorizerResponse {
	return events.APIGatewayCustomAuthorizerResponse{
		PrincipalID: caller.Credential,
		PolicyDocument: events.APIGatewayCustomAuthorizerPolicy{
			Version:   "2012-10-17",
			Statement: []events.IAMPolicyStatement{{Effect: effect, Action: []string{"execute-api:Invoke"}, Resource: []string{methodARN}}},
		},
		Context: map[string]any{key: value},
	}
}

// Serve makes a function of a handler. On a route with no authorizer the handler gets no caller.
func Serve(handler http.Handler, logger *slog.Logger) Proxy {
	adapter := httpadapter.New(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handler.ServeHTTP(w, r)
		_, _ = w.Write(nil) // Unlike net/http, the adapter fails a handler that wrote nothing.
	}))
	return func(ctx context.Context, event events.APIGatewayProxyRequest) (events.APIGatewayProxyResponse, error) {
		started := time.Now()
		var caller auth.Caller
		if encoded, ok := event.RequestContext.Authorizer[callerKey].(string); ok {
			if err := json.Unmarshal([]byte(encoded), &caller); err != nil {
				return events.APIGatewayProxyResponse{}, err
			}
			ctx = auth.WithCaller(ctx, caller)
		}
		event.Path = wholePath(event.Path, event.PathParameters)
		reply, err := adapter.ProxyWithContext(ctx, event)
		// The resource stands for the path, which may hold whatever a caller typed.
		logger.InfoContext(ctx, "request", "method", event.HTTPMethod, "resource", event.Resource, "status", reply.StatusCode,
			"tenant", caller.Tenant, "credential", caller.Credential, "ms", time.Since(started).Milliseconds())
		return reply, err
	}
}
