package object

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"sigs.k8s.io/yaml"
)

// removedAPIs gives the minor version of Kubernetes that stops serving an API version, or one kind of it.
// See https://kubernetes.io/docs/reference/using-api/deprecation-guide/, and APILifecycleRemoved in k8s.io/api.
var removedAPIs = map[string]int{
	"apps/v1beta1": 16, "apps/v1beta2": 16, "extensions/v1beta1": 16, "extensions/v1beta1 Ingress": 22,

	"admissionregistration.k8s.io/v1beta1 MutatingWebhookConfiguration":     22,
	"admissionregistration.k8s.io/v1beta1 ValidatingWebhookConfiguration":   22,
	"admissionregistration.k8s.io/v1beta1 ValidatingAdmissionPolicy":        34,
	"admissionregistration.k8s.io/v1beta1 ValidatingAdmissionPolicyBinding": 34,
	"admissionregistration.k8s.io/v1beta1":                                  40,

	"apiextensions.k8s.io/v1beta1": 22, "apiregistration.k8s.io/v1beta1": 22, "rbac.authorization.k8s.io/v1beta1": 22,
	"certificates.k8s.io/v1beta1 CertificateSigningRequest": 22, "coordination.k8s.io/v1beta1 Lease": 22, "scheduling.k8s.io/v1beta1 PriorityClass": 22,
	"networking.k8s.io/v1beta1": 22, "networking.k8s.io/v1beta1 IPAddress": 37, "networking.k8s.io/v1beta1 ServiceCIDR": 37,
	"storage.k8s.io/v1beta1": 22, "storage.k8s.io/v1beta1 CSIStorageCapacity": 27, "storage.k8s.io/v1beta1 VolumeAttributesClass": 37,

	"batch/v1beta1": 25, "discovery.k8s.io/v1beta1": 25, "events.k8s.io/v1beta1": 25, "node.k8s.io/v1beta1": 25, "policy/v1beta1": 25,
	"autoscaling/v2beta1": 25, "autoscaling/v2beta2": 26,
	"flowcontrol.apiserver.k8s.io/v1beta1": 26, "flowcontrol.apiserver.k8s.io/v1beta2": 29, "flowcontrol.apiserver.k8s.io/v1beta3": 32,
	"resource.k8s.io/v1beta1": 38, "resource.k8s.io/v1beta2": 39, "resource.k8s.io/v1beta2 DeviceTaintRule": 42,
}

func removedIn(apiVersion, kind string) int {
	return cmp.Or(removedAPIs[apiVersion+" "+kind], removedAPIs[apiVersion])
}

// Earliest is the earlier of two removals, where 0 is none.
func Earliest(a, b int) int { return cmp.Or(min(a, b), a, b) }

// mentionsBeta spares nearly every object a second reading.
func mentionsBeta(text []byte) bool {
	return bytes.Contains(text, []byte("/v1beta")) || bytes.Contains(text, []byte("/v2beta"))
}

// findRemovedAPI asks the last write. The API server serves an object in whatever version its reader asks for,
// so the object's own apiVersion counts only where nothing else tells, as in a manifest.
func (m *Meta) findRemovedAPI(raw []byte) {
	type write struct {
		APIVersion, Subresource string
		Time                    Deadline
	}
	var written struct {
		APIVersion string
		Metadata   struct{ ManagedFields []write }
	}
	if !mentionsBeta(raw) || json.Unmarshal(raw, &written, typedOptions) != nil {
		return
	}
	writes := slices.DeleteFunc(written.Metadata.ManagedFields, func(w write) bool { return w.Subresource != "" })
	if len(writes) == 0 {
		var applied write
		_ = json.Unmarshal([]byte(m.AllAnnotations["kubectl.kubernetes.io/last-applied-configuration"]), &applied, typedOptions)
		writes = []write{{APIVersion: cmp.Or(applied.APIVersion, written.APIVersion)}}
	}
	last := slices.MaxFunc(writes, func(a, b write) int { return a.Time.At.Compare(b.Time.At) })
	for _, w := range writes {
		if w.Time.At.Equal(last.Time.At) {
			m.RemovedIn = Earliest(m.RemovedIn, removedIn(w.APIVersion, m.Kind))
		}
	}
}

// RemovedObject is an object of a Helm release's manifest, under an API that Kubernetes drops.
type RemovedObject struct {
	Ref
	RemovedIn int
}

// RemovedObjects is all that is kept of a manifest.
type RemovedObjects []RemovedObject

var documentSeparator = regexp.MustCompile(`(?m)^---`)

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (r *RemovedObjects) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	manifest, err := scalar(dec)
	for _, text := range documentSeparator.Split(manifest, -1) {
		var head struct {
			APIVersion, Kind string
			Metadata         struct{ Namespace, Name string }
		}
		if document := []byte(text); !mentionsBeta(document) || yaml.Unmarshal(document, &head) != nil {
			continue
		}
		if minor := removedIn(head.APIVersion, head.Kind); minor > 0 {
			*r = append(*r, RemovedObject{Ref{APIVersion: head.APIVersion, Kind: head.Kind, Namespace: head.Metadata.Namespace, Name: head.Metadata.Name}, minor})
		}
	}
	return err
}
