package repository

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/rollcall/rollcall/shared/model/backstage"
)

// descriptor is the allow-list of what is read of a Backstage entity.
type descriptor struct {
	APIVersion string     `yaml:"apiVersion"`
	Kind       string     `yaml:"kind"`
	Metadata   metadata   `yaml:"metadata"`
	Spec       spec       `yaml:"spec"`
	Relations  []relation `yaml:"relations"`
}

type metadata struct {
	Name        string           `yaml:"name"`
	Namespace   string           `yaml:"namespace"`
	Title       prose            `yaml:"title"`
	Description prose            `yaml:"description"`
	Labels      map[string]prose `yaml:"labels"`
	Annotations map[string]prose `yaml:"annotations"`
	Tags        list             `yaml:"tags"`
	Links       []link           `yaml:"links"`
}

type link struct {
	URL   string `yaml:"url"`
	Title prose  `yaml:"title"`
	Type  prose  `yaml:"type"`
}

type spec struct {
	Type           prose  `yaml:"type"`
	Lifecycle      prose  `yaml:"lifecycle"`
	Tier           prose  `yaml:"tier"`
	Owner          string `yaml:"owner"`
	System         string `yaml:"system"`
	Domain         string `yaml:"domain"`
	Parent         string `yaml:"parent"`
	SubcomponentOf string `yaml:"subcomponentOf"`
	SubdomainOf    string `yaml:"subdomainOf"`
	Children       list   `yaml:"children"`
	Members        list   `yaml:"members"`
	MemberOf       list   `yaml:"memberOf"`
	DependsOn      list   `yaml:"dependsOn"`
	DependencyOf   list   `yaml:"dependencyOf"`
	ProvidesAPIs   list   `yaml:"providesApis"`
	ConsumesAPIs   list   `yaml:"consumesApis"`
	Target         list   `yaml:"target"`
	Targets        list   `yaml:"targets"`
	Presence       prose  `yaml:"presence"`
	Profile        struct {
		DisplayName prose `yaml:"displayName"`
		Email       prose `yaml:"email"`
	} `yaml:"profile"`
}

// relation is one that Backstage worked out, as its catalog API returns it.
type relation struct {
	Type      string `yaml:"type"`
	TargetRef string `yaml:"targetRef"`
}

// prose is text that an entity can do without. A substitution such as {$text: file} reads as empty.
type prose string

func (p *prose) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*p = prose(strings.TrimSpace(node.Value))
	}
	return nil
}

// list is a list of strings, or one string by itself.
type list []string

func (l *list) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*l = list{node.Value}
		return nil
	}
	return node.Decode((*[]string)(l))
}

const locationKind = "Location"

var (
	standardKinds = []string{"Component", "API", "Resource", "System", "Domain", "Group", "User", "Template", locationKind}
	// These are Backstage's own rules for a name and a kind.
	validName = regexp.MustCompile(`^[A-Za-z0-9](?:[-_.A-Za-z0-9]{0,61}[A-Za-z0-9])?$`)
	validKind = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9]{0,62}$`)
)

// decodeDescriptor checks what identifies an entity. It is more lenient than Backstage about the
// rest: an entity with no owner is worth knowing of, and the scorecard says what it lacks.
func decodeDescriptor(node *yaml.Node) (*descriptor, error) {
	if node.Kind != yaml.MappingNode {
		return nil, errors.New("not a mapping with apiVersion, kind and metadata")
	}
	if tooWide(node) {
		return nil, fmt.Errorf("a mapping has more than %d keys", maxKeys)
	}
	var d descriptor
	if err := node.Decode(&d); err != nil {
		return nil, err
	}
	d.Kind, d.Metadata.Name = strings.TrimSpace(d.Kind), strings.TrimSpace(d.Metadata.Name)
	d.Metadata.Namespace = strings.ToLower(cmp.Or(strings.TrimSpace(d.Metadata.Namespace), backstage.DefaultNamespace))
	if i := slices.IndexFunc(standardKinds, func(kind string) bool { return strings.EqualFold(kind, d.Kind) }); i >= 0 {
		d.Kind = standardKinds[i]
	}
	switch {
	case d.APIVersion == "":
		return nil, errors.New("apiVersion is missing")
	case d.Kind == "":
		return nil, errors.New("kind is missing")
	case !validKind.MatchString(d.Kind):
		return nil, fmt.Errorf("kind %q must be letters and digits", d.Kind)
	case d.Metadata.Name == "":
		return nil, errors.New("metadata.name is missing")
	case !validName.MatchString(d.Metadata.Name):
		return nil, fmt.Errorf("metadata.name %q must be at most 63 letters and digits, with - _ or . between them", d.Metadata.Name)
	case !validName.MatchString(d.Metadata.Namespace):
		return nil, fmt.Errorf("metadata.namespace %q must be at most 63 letters and digits, with - between them", d.Metadata.Namespace)
	}
	return &d, nil
}

func (d *descriptor) ref() backstage.Ref {
	return backstage.Ref{Kind: strings.ToLower(d.Kind), Namespace: d.Metadata.Namespace, Name: strings.ToLower(d.Metadata.Name)}
}

// related lists the targets of Backstage's relations of one type.
func (d *descriptor) related(relationType string) list {
	var targets list
	for _, relation := range d.Relations {
		if relation.Type == relationType {
			targets = append(targets, relation.TargetRef)
		}
	}
	return targets
}
