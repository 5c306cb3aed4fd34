package object

import (
	"cmp"
	"strings"

	"github.com/rollcall/rollcall/shared/model/redact"
)

// VirtualGroup is the group of the workloads of a vcluster, which exist only inside it.
const VirtualGroup = "vcluster.loft.sh"

// adopt gives a pod the owner that its annotations name, where its references say less.
func (p *Pod) adopt() {
	annotation := func(name string) string { return redact.Text(string(p.AllAnnotations[name]), maxString) }
	// A vcluster's Service owns all of its pods, whatever owns them inside.
	if kind, name := annotation(VirtualGroup+"/owner-set-kind"), annotation(VirtualGroup+"/owner-set-name"); oneWord.MatchString(kind) && name != "" {
		if cut := strings.LastIndex(name, "-"); kind == "ReplicaSet" && cut > 0 {
			kind, name = "Deployment", name[:cut]
		}
		namespace := cmp.Or(annotation(VirtualGroup+"/object-namespace"), annotation(VirtualGroup+"/namespace"))
		name = strings.Join([]string{name, namespace, p.Labels.Get(VirtualGroup + "/managed-by")}, "-x-") // as vcluster names what it syncs
		p.Owners = []Ref{{APIVersion: VirtualGroup + "/v1", Kind: "Virtual" + kind, Name: strings.TrimSuffix(name, "-x-")}}
	}
	// The deployer and hook pods of a DeploymentConfig's revision may have no owner.
	if name := p.Labels.Get("openshift.io/deployer-pod-for.name"); name != "" && len(p.Owners) == 0 {
		p.Owners = []Ref{{APIVersion: "v1", Kind: "ReplicationController", Name: name}}
	}
}
