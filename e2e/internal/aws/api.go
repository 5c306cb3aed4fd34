package aws

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"
)

// restAPI is an API of the template.
type restAPI struct {
	StageName                 string
	DisableExecuteAPIEndpoint bool
	DefinitionBody            struct {
		BinaryTypes patterns                   `json:"x-amazon-apigateway-binary-media-types"`
		Responses   map[string]gatewayResponse `json:"x-amazon-apigateway-gateway-responses"`
		Paths       map[string]map[string]method
		Components  struct {
			SecuritySchemes map[string]struct {
				Authorizer authorizer `json:"x-amazon-apigateway-authorizer"`
			}
		}
	}

	id string
}

type gatewayResponse struct {
	StatusCode         json.Number
	ResponseParameters map[string]string
	ResponseTemplates  map[string]string
}

type method struct {
	Security    []map[string][]string
	Integration struct{ Type, URI string } `json:"x-amazon-apigateway-integration"`
}

type authorizer struct {
	Type          string
	AuthorizerURI string
	// TTL is 300 seconds when it is left out.
	TTL *int `json:"authorizerResultTtlInSeconds"`
}

func loadAPIs(t testing.TB, template *Template) map[string]*restAPI {
	t.Helper()
	apis := Resources[*restAPI](template, "AWS::Serverless::Api")
	for id, api := range apis {
		api.id = id
		for _, scheme := range api.DefinitionBody.Components.SecuritySchemes {
			if scheme.Authorizer.Type != "request" {
				t.Fatalf("%s: only a request authorizer sees the path and headers", id)
			}
		}
	}
	return apis
}

// route finds the most specific resource: a literal segment beats a parameter, which beats a greedy one.
func (a *restAPI) route(httpMethod, path string) (resource string, found method, ok bool) {
	var best []int
	for pattern := range a.DefinitionBody.Paths {
		if rank, matches := match(segments(pattern), segments(path)); matches && (resource == "" || slices.Compare(rank, best) > 0) {
			resource, best = pattern, rank
		}
	}
	if found, ok = a.DefinitionBody.Paths[resource][strings.ToLower(httpMethod)]; !ok {
		found, ok = a.DefinitionBody.Paths[resource]["x-amazon-apigateway-any-method"]
	}
	return resource, found, ok && found.Integration.Type == "aws_proxy"
}

func segments(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
}

func match(pattern, path []string) (rank []int, matches bool) {
	for i, want := range pattern {
		switch {
		case i == len(path):
			return nil, false
		case strings.HasSuffix(want, "+}"):
			return append(rank, 0), true
		case strings.HasPrefix(want, "{"):
			rank = append(rank, 1)
		case want == path[i]:
			rank = append(rank, 2)
		default:
			return nil, false
		}
	}
	return rank, len(pattern) == len(path)
}

// pathParameters are the values of a resource's {name} and {name+} in a path that matches it.
func pathParameters(resource, path string) map[string]string {
	parameters, values := map[string]string{}, segments(path)
	for i, segment := range segments(resource) {
		if name := strings.Trim(segment, "{+}"); strings.HasSuffix(segment, "+}") {
			parameters[name] = strings.Join(values[i:], "/")
		} else if name != segment {
			parameters[name] = values[i]
		}
	}
	return parameters
}

// binary reports whether the first media type of a header is declared binary.
func (a *restAPI) binary(header string) bool {
	first, _, _ := strings.Cut(header, ",")
	mediaType, _, _ := strings.Cut(first, ";")
	if mediaType == "" {
		mediaType = "application/json"
	}
	return a.DefinitionBody.BinaryTypes.match(strings.TrimSpace(mediaType))
}

// refuse writes a gateway response, as the template customizes it.
func (a *restAPI) refuse(w http.ResponseWriter, kind string, status int, authorizerContext map[string]any) {
	custom, customized := a.DefinitionBody.Responses[kind]
	if !customized && status >= http.StatusInternalServerError {
		custom = a.DefinitionBody.Responses["DEFAULT_5XX"]
	}
	if code, err := custom.StatusCode.Int64(); err == nil {
		status = int(code)
	}
	for name, value := range custom.ResponseParameters {
		// A value that is not one quoted literal would be read as a variable, and come out empty.
		if len(value) >= 2 && value[0] == '\'' && value[len(value)-1] == '\'' {
			w.Header().Set(strings.TrimPrefix(name, "gatewayresponse.header."), value[1:len(value)-1])
		}
	}
	body, customized := custom.ResponseTemplates["application/json"]
	if !customized {
		body = `{"message":"` + http.StatusText(status) + `"}`
	}
	for name, value := range authorizerContext {
		if text, isText := value.(string); isText {
			body = strings.ReplaceAll(body, "$context.authorizer."+name, text)
		}
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write([]byte(body))
}
