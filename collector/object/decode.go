// Package object holds Kubernetes objects cut down to the fields that Rollcall needs.
//
// The structs are the allow-list: what they do not name is never kept, and values are redacted
// while they are decoded. Decoding is tolerant, because dumps are typed by people and custom
// resources come in many versions. A field of the wrong shape marks its object as odd.
package object

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/rollcall/rollcall/shared/model/redact"
)

// Object is any of this package's kinds.
type Object interface{ Metadata() *Meta }

// reducer is an object that has more to drop or derive once its fields are read.
type reducer interface{ reduce(*Decoder) }

// ErrNoName is the one fault that makes an object useless.
var ErrNoName = errors.New("the object has no metadata.name")

// Decoder turns JSON into objects. It is safe for concurrent use.
type Decoder struct {
	key     redact.Key
	options json.Options

	mu sync.Mutex
	// newest is the latest time read from the object in hand.
	newest  time.Time
	shelves shelves
}

// NewDecoder returns a decoder that makes digests of values under key.
func NewDecoder(key redact.Key) *Decoder {
	d := &Decoder{key: key}
	d.options = json.JoinOptions(
		json.MatchCaseInsensitiveNames(true),
		jsontext.AllowDuplicateNames(true),
		jsontext.AllowInvalidUTF8(true),
		json.WithUnmarshalers(json.JoinUnmarshalers(
			json.UnmarshalFromFunc(d.decodeSharedString),
			json.UnmarshalFromFunc(decodeInt),
			json.UnmarshalFromFunc(decodeBool),
			json.UnmarshalFromFunc(d.decodeTime),
		)),
	)
	return d
}

// Decode reads one object of the kind that collector.Kind.ID names. A Secret or ConfigMap that
// Helm keeps a release in gives a *Release.
func (d *Decoder) Decode(kind string, raw []byte) (Object, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.newest = time.Time{}

	obj := blank(kind)
	meta := obj.Metadata()
	d.unmarshal(raw, obj, meta)
	if meta.Name == "" {
		return nil, ErrNoName
	}
	meta.Kind = kind
	if config, ok := obj.(*Config); ok && config.holdsRelease() {
		obj = d.release(config)
	}
	if r, ok := obj.(reducer); ok {
		r.reduce(d)
	}
	meta = obj.Metadata()
	meta.dropAnnotations()
	meta.Labels, meta.Annotations = d.shelves.shareLabels(meta.Labels), d.shelves.shareLabels(meta.Annotations)
	meta.Newest = d.newest
	return obj, nil
}

// unmarshal notes in meta where the JSON does not fit. It keeps the field's path and never the
// error's text, which can quote a value.
func (d *Decoder) unmarshal(raw []byte, into any, meta *Meta) {
	const maxPath = 120
	// Only the legacy mode goes on past a field of the wrong type, and only the other says where it is.
	if json.Unmarshal(raw, into, d.options, jsonv1.ReportErrorsWithLegacySemantics(true)) == nil {
		return
	}
	meta.Odd = "a field"
	err := json.Unmarshal(raw, reflect.New(reflect.TypeOf(into).Elem()).Interface(), d.options)
	if mismatch, ok := errors.AsType[*json.SemanticError](err); ok && mismatch.JSONPointer != "" {
		meta.Odd = redact.Text(strings.Join(slices.Collect(mismatch.JSONPointer.Tokens()), "."), maxPath)
	}
}

func blank(kind string) Object {
	switch kind {
	case "Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "CronJob", "Job", "Rollout":
		return new(Controller)
	case "Pod":
		return new(Pod)
	case "Node":
		return new(Node)
	case "Event":
		return new(Event)
	case "ConfigMap", "Secret":
		return new(Config)
	case "Service":
		return new(Service)
	case "Ingress", "HTTPRoute":
		return new(Route)
	case "PersistentVolumeClaim":
		return new(Claim)
	case "HorizontalPodAutoscaler":
		return new(Autoscaler)
	case "PodDisruptionBudget":
		return new(Budget)
	case "RoleBinding", "ClusterRoleBinding":
		return new(Binding)
	case "NetworkPolicy", "CiliumNetworkPolicy", "CiliumClusterwideNetworkPolicy", "CalicoNetworkPolicy", "CalicoGlobalNetworkPolicy":
		return new(Policy)
	case "Application":
		return new(Application)
	case "Kustomization", "HelmRelease":
		return new(Flux)
	case "GitRepository", "OCIRepository", "Bucket", "HelmRepository", "HelmChart":
		return new(FluxSource)
	case "VulnerabilityReport":
		return new(Report)
	default:
		return new(Plain)
	}
}
