package server

import (
	"maps"
	"net/http"
	"os"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/access/token"
	"github.com/rollcall/rollcall/shared/api/admin"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
)

type openAPI struct {
	Paths      map[string]map[string]struct{ Responses map[string]apiResponse }
	Components struct {
		Responses map[string]apiResponse
		Schemas   map[string]*apiSchema
	}
}

type apiResponse struct {
	Ref     string `json:"$ref"`
	Content map[string]struct{ Schema *apiSchema }
}

type apiSchema struct {
	Ref        string `json:"$ref"`
	AllOf      []*apiSchema
	Items      *apiSchema
	Properties map[string]*apiSchema
}

func readOpenAPI(t *testing.T) (file openAPI) {
	t.Helper()
	content, err := os.ReadFile("../../../docs/openapi.yaml")
	if err == nil {
		err = yaml.Unmarshal(content, &file)
	}
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// properties are those of an object, or of a list's items.
func (file openAPI) properties(s *apiSchema) map[string]*apiSchema {
	all := map[string]*apiSchema{}
	if s != nil {
		maps.Copy(all, s.Properties)
		for _, part := range append([]*apiSchema{s.Items, file.Components.Schemas[path.Base(s.Ref)]}, s.AllOf...) {
			maps.Copy(all, file.properties(part))
		}
	}
	return all
}

// jsonFields are those of a struct, or of what a list or a pointer holds.
func jsonFields(of reflect.Type) map[string]reflect.Type {
	for of.Kind() == reflect.Pointer || of.Kind() == reflect.Slice {
		of = of.Elem()
	}
	fields := map[string]reflect.Type{}
	if of.Kind() == reflect.Struct {
		for _, field := range reflect.VisibleFields(of) {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
				fields[name] = field.Type
			}
		}
	}
	return fields
}

func (file openAPI) compare(t *testing.T, at string, s *apiSchema, of reflect.Type) {
	listed, sent := file.properties(s), jsonFields(of)
	// An object may be left open, and a reply's queries use only a part of the language.
	if len(listed) == 0 && strings.Contains(at, ".") || path.Base(s.Ref) == "Query" || len(sent) == 0 {
		return
	}
	if got, want := slices.Sorted(maps.Keys(listed)), slices.Sorted(maps.Keys(sent)); !slices.Equal(got, want) {
		t.Errorf("%s: docs/openapi.yaml has\n%v, and %s has\n%v", at, got, of, want)
		return
	}
	for name, field := range sent {
		file.compare(t, at+"."+name, listed[name], field)
	}
}

func TestOpenAPIFileMatchesTheRoutes(t *testing.T) {
	file := readOpenAPI(t)
	for _, route := range restRoutes {
		if _, listed := file.Paths[route.path][strings.ToLower(route.method)]; !listed {
			t.Errorf("docs/openapi.yaml lacks %s %s", route.method, route.path)
		}
	}
	options := Options{Catalog: echo{}, Metrics: gauges(), Gate: admit(reader), Admin: part("admin"), Discovery: part("discovery")}
	for path, methods := range file.Paths {
		for method := range methods {
			if response := send(options, strings.ToUpper(method), strings.NewReplacer("{", "", "}", "").Replace(path), "{}"); response.Code != http.StatusOK {
				t.Errorf("docs/openapi.yaml has %s %s, which answers %d", method, path, response.Code)
			}
		}
	}
}

func TestOpenAPIFileMatchesTheReplies(t *testing.T) {
	file := readOpenAPI(t)
	for at, reply := range map[string]any{
		"get /v1/schema/{root} 200":          engine.Description{},
		"post /v1/query 200":                 query.Reply{},
		"post /v1/query default":             query.ErrorReply{},
		"get /v1/whoami 200":                 Identity{},
		"get /v1/tokens 200":                 admin.TokenList{},
		"post /v1/tokens 201":                token.Minted{},
		"delete /v1/tokens 200":              admin.Revoked{},
		"delete /v1/tokens/{id} 200":         admin.Revoked{},
		"get /v1/tenant 200":                 tenant.Settings{},
		"put /v1/tenant 200":                 tenant.Settings{},
		"delete /v1/clusters/{name} 200":     admin.Revoked{},
		"delete /v1/repositories/{name} 200": admin.Revoked{},
	} {
		words := strings.Fields(at)
		response := file.Paths[words[1]][words[0]].Responses[words[2]]
		if response.Ref != "" {
			response = file.Components.Responses[path.Base(response.Ref)]
		}
		if schema := response.Content["application/json"].Schema; schema == nil {
			t.Errorf("docs/openapi.yaml lacks %s", at)
		} else {
			file.compare(t, at, schema, reflect.TypeOf(reply))
		}
	}
}
