// Package aws stands in for an AWS account on loopback, set up from template.yaml: moto for DynamoDB
// and STS behind a proxy that applies the template's roles, the real functions in the Lambda
// emulator, and a gateway that behaves as API Gateway is documented to.
package aws

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/rollcall/rollcall/e2e/internal/rig"
)

const (
	region    = "us-east-1"
	accountID = "123456789012"
)

// Template is template.yaml with parameters filled in. Each resource's physical name is its logical id.
type Template struct {
	t      testing.TB
	values map[string]string
	file   struct {
		Parameters map[string]struct {
			Default string `yaml:"Default"`
		} `yaml:"Parameters"`
		Conditions map[string]yaml.Node `yaml:"Conditions"`
		Globals    map[string]yaml.Node `yaml:"Globals"`
		Resources  map[string]struct {
			Type       string    `yaml:"Type"`
			Condition  string    `yaml:"Condition"`
			Properties yaml.Node `yaml:"Properties"`
		} `yaml:"Resources"`
	}
}

// LoadTemplate reads the checkout's template.
func LoadTemplate(t testing.TB, parameters map[string]string) *Template {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(rig.Root(t), "template.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	tp := &Template{t: t, values: map[string]string{
		"AWS::Partition": "aws", "AWS::Region": region, "AWS::AccountId": accountID, "AWS::StackName": "rollcall",
	}}
	if err := yaml.Unmarshal(text, &tp.file); err != nil {
		t.Fatal(err)
	}
	for name, parameter := range tp.file.Parameters {
		tp.values[name] = parameter.Default
	}
	for name, value := range parameters {
		if _, known := tp.file.Parameters[name]; !known {
			t.Fatalf("the template has no parameter %s", name)
		}
		tp.values[name] = value
	}
	return tp
}

// Parameters lists the parameters' names.
func (tp *Template) Parameters() []string { return slices.Sorted(maps.Keys(tp.file.Parameters)) }

// Resources gives the properties of each resource of a type whose condition holds, by logical id.
func Resources[Properties any](tp *Template, kind string) map[string]Properties {
	found := map[string]Properties{}
	for id, resource := range tp.file.Resources {
		if resource.Type != kind || resource.Condition != "" && !tp.holds(resource.Condition) {
			continue
		}
		var properties Properties
		// Decoding twice merges maps and overrides the rest, as SAM does with Globals.
		for _, node := range []yaml.Node{tp.file.Globals[strings.TrimPrefix(kind, "AWS::Serverless::")], resource.Properties} {
			encoded, err := json.Marshal(tp.resolve(&node))
			if err == nil {
				err = json.Unmarshal(encoded, &properties)
			}
			if err != nil {
				tp.t.Fatalf("%s: %v", id, err)
			}
		}
		found[id] = properties
	}
	return found
}

func (tp *Template) holds(condition string) bool {
	node, known := tp.file.Conditions[condition]
	if !known {
		tp.t.Fatalf("the template has no condition %s", condition)
	}
	return tp.resolve(&node) == true
}

var substitution = regexp.MustCompile(`\$\{([^}]+)\}`)

// resolve evaluates the intrinsic functions that the template uses, and fails on any other.
func (tp *Template) resolve(node *yaml.Node) any {
	switch node.Tag {
	case "":
		return nil
	case "!Ref", "!GetAtt":
		return tp.lookUp(node.Value)
	case "!Sub":
		return substitution.ReplaceAllStringFunc(node.Value, func(s string) string { return tp.lookUp(s[2 : len(s)-1]) })
	case "!Condition":
		return tp.holds(node.Value)
	case "!If":
		if tp.holds(node.Content[0].Value) {
			return tp.resolve(node.Content[1])
		}
		return tp.resolve(node.Content[2])
	case "!Split":
		var parts []any
		for part := range strings.SplitSeq(fmt.Sprint(tp.resolve(node.Content[1])), node.Content[0].Value) {
			parts = append(parts, part)
		}
		return parts
	case "!Join":
		var parts []string
		for _, part := range tp.resolve(node.Content[1]).([]any) {
			parts = append(parts, fmt.Sprint(part))
		}
		return strings.Join(parts, node.Content[0].Value)
	case "!Equals":
		return tp.resolve(node.Content[0]) == tp.resolve(node.Content[1])
	case "!Not":
		return tp.resolve(node.Content[0]) == false
	case "!And":
		return !slices.ContainsFunc(node.Content, func(term *yaml.Node) bool { return tp.resolve(term) == false })
	case "!!seq":
		list := make([]any, len(node.Content))
		for i, element := range node.Content {
			list[i] = tp.resolve(element)
		}
		return list
	case "!!map":
		object := map[string]any{}
		for pair := range slices.Chunk(node.Content, 2) {
			object[pair[0].Value] = tp.resolve(pair[1])
		}
		return object
	}
	var scalar any
	if !strings.HasPrefix(node.Tag, "!!") || node.Decode(&scalar) != nil {
		tp.t.Fatalf("template.yaml:%d: cannot evaluate %s", node.Line, node.Tag)
	}
	return scalar
}

func (tp *Template) lookUp(name string) string {
	if value, known := tp.values[name]; known {
		return value
	}
	id, attribute, _ := strings.Cut(name, ".")
	resource, known := tp.file.Resources[id]
	if !known {
		tp.t.Fatalf("the template refers to %s, which it does not have", name)
	}
	if attribute != "Arn" {
		return name
	}
	return arn(resource.Type, id)
}

const (
	tableType    = "AWS::DynamoDB::Table"
	roleType     = "AWS::IAM::Role"
	functionType = "AWS::Serverless::Function"
)

func arn(kind, id string) string {
	switch kind {
	case tableType:
		return "arn:aws:dynamodb:" + region + ":" + accountID + ":table/" + id
	case roleType:
		return "arn:aws:iam::" + accountID + ":role/" + id
	case functionType:
		return "arn:aws:lambda:" + region + ":" + accountID + ":function:" + id
	}
	return "arn:aws:other:" + id
}
