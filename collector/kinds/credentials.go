package kinds

import (
	"slices"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// tokenKinds are named after the token that they stand for, so that even a list of them gives it
// away. An empty Kind is the whole group.
var tokenKinds = []snapshot.GroupKind{
	{Group: "oauth.openshift.io"},
	{Group: "dex.coreos.com"},
	{Group: "management.cattle.io", Kind: "Token"},
	{Group: "management.cattle.io", Kind: "SamlToken"},
	{Group: "management.cattle.io", Kind: "ClusterRegistrationToken"},
	{Group: "cluster.cattle.io", Kind: "ClusterAuthToken"},
	{Group: "ext.cattle.io", Kind: "Token"},
	{Group: "ext.cattle.io", Kind: "Kubeconfig"},
}

// IsToken reports whether a kind's objects are credentials, and so are never read.
func IsToken(kind snapshot.GroupKind) bool {
	return slices.Contains(tokenKinds, kind) || slices.Contains(tokenKinds, snapshot.GroupKind{Group: kind.Group})
}
