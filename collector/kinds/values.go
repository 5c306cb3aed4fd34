package kinds

import (
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/model/diff"
)

// Values says which of the kind's values may leave the cluster. A kind that has no list of its own
// is taken to keep Kubernetes' conventions for selectors and pod templates.
func (k *Kind) Values() *diff.AllowList {
	if list := allowLists[k.String()]; list != nil {
		return list
	}
	return conventionalValues
}

// under puts a prefix before each of some paths, which are separated by spaces.
func under(prefix string, paths ...string) []string {
	var prefixed []string
	for path := range strings.FieldsSeq(strings.Join(paths, " ")) {
		if rest, never := strings.CutPrefix(path, "!"); never {
			prefixed = append(prefixed, "!"+prefix+rest)
		} else {
			prefixed = append(prefixed, prefix+path)
		}
	}
	return prefixed
}

func spec(paths ...string) []string { return under("spec.", paths...) }

func allow(paths ...[]string) *diff.AllowList { return diff.Allow(slices.Concat(paths...)...) }

const (
	probeValues = "httpGet.path httpGet.port httpGet.scheme tcpSocket.port grpc.port !httpGet.httpHeaders !exec " +
		"initialDelaySeconds periodSeconds timeoutSeconds successThreshold failureThreshold"
	claimValues = "accessModes resources selector storageClassName volumeAttributesClassName volumeMode volumeName dataSource dataSourceRef"
	// The values of a header or a query parameter may be credentials.
	routeValues = "parentRefs hostnames rules.name rules.timeouts rules.matches.path rules.matches.method " +
		"rules.backendRefs.group rules.backendRefs.kind rules.backendRefs.namespace rules.backendRefs.name rules.backendRefs.port rules.backendRefs.weight " +
		"rules.filters.type !rules.matches.headers.value !rules.matches.queryParams.value " +
		"!rules.filters.requestHeaderModifier !rules.filters.responseHeaderModifier !rules.backendRefs.filters"
	ciliumValues = "endpointSelector nodeSelector enableDefaultDeny " +
		"ingress.fromEndpoints ingress.fromEntities ingress.fromCIDR ingress.fromCIDRSet ingress.toPorts.ports !ingress.toPorts.rules " +
		"egress.toEndpoints egress.toEntities egress.toCIDR egress.toCIDRSet egress.toFQDNs egress.toServices egress.toPorts.ports !egress.toPorts.rules " +
		"ingressDeny egressDeny"
	calicoValues = "order tier types selector namespaceSelector serviceAccountSelector ingress.action ingress.protocol ingress.source ingress.destination " +
		"egress.action egress.protocol egress.source egress.destination"
	argoSourceValues = "repoURL path chart targetRevision ref !helm !kustomize !plugin !directory"
	fluxValues       = "interval timeout suspend prune path targetNamespace releaseName dependsOn sourceRef chartRef chart.spec.chart chart.spec.version " +
		"chart.spec.sourceRef !values !postBuild !patches !postRenderers"
	referenceValues = "apiVersion group kind namespace name sectionName"
	webhookValues   = "name failurePolicy matchPolicy sideEffects timeoutSeconds rules namespaceSelector objectSelector clientConfig.service"
)

var (
	containerValues = slices.Concat(
		under("", "image imagePullPolicy restartPolicy resources ports securityContext volumeMounts envFrom env.valueFrom !lifecycle"),
		under("livenessProbe.", probeValues), under("readinessProbe.", probeValues), under("startupProbe.", probeValues),
	)
	podValues = slices.Concat(
		under("", "affinity automountServiceAccountToken dnsConfig dnsPolicy hostAliases hostIPC hostNetwork hostPID imagePullSecrets nodeName nodeSelector",
			"priorityClassName resources restartPolicy runtimeClassName schedulerName schedulingGates securityContext serviceAccountName",
			"subdomain terminationGracePeriodSeconds tolerations topologySpreadConstraints"),
		under("volumes.", "configMap secret projected persistentVolumeClaim emptyDir hostPath csi.driver !csi.volumeAttributes !flexVolume"),
		under("containers.", containerValues...), under("initContainers.", containerValues...),
	)
	templateValues = append(under("template.spec.", podValues...), "template.metadata.labels")
	workloadValues = slices.Concat(
		spec(templateValues...), under("spec.volumeClaimTemplates.spec.", claimValues),
		spec("selector.matchLabels selector.matchExpressions strategy.type strategy.rollingUpdate updateStrategy serviceName",
			"podManagementPolicy persistentVolumeClaimRetentionPolicy volumeClaimTemplates.metadata.name workloadRef completionMode"),
	)
	conventionalValues = allow(workloadValues, under("spec.scaleTargetRef.", referenceValues), under("spec.targetRef.", referenceValues), spec("!values"))
	rbacValues         = allow(under("", "roleRef aggregationRule !rules !subjects"))
	fluxSourceValues   = allow(spec("url endpoint bucketName ref interval timeout suspend type provider chart version sourceRef"))
	webhooksValues     = allow(under("webhooks.", webhookValues))
)

// allowLists are by Kind.group.
var allowLists = map[string]*diff.AllowList{
	"Pod":           allow(spec(podValues...)),
	"CronJob.batch": allow(under("spec.jobTemplate.spec.", templateValues...), spec("schedule timeZone concurrencyPolicy")),

	"Namespace":             allow(spec("finalizers")),
	"Node":                  allow(spec("taints podCIDR podCIDRs")),
	"ConfigMap":             allow(under("", "!binaryData")),
	"Secret":                allow(under("", "type !data !stringData")),
	"ServiceAccount":        allow(under("", "automountServiceAccountToken imagePullSecrets")),
	"ResourceQuota":         allow(spec("hard scopes scopeSelector")),
	"LimitRange":            allow(spec("limits")),
	"PersistentVolumeClaim": allow(spec(claimValues)),
	"PersistentVolume": allow(spec("accessModes capacity claimRef.namespace claimRef.name nodeAffinity persistentVolumeReclaimPolicy",
		"storageClassName volumeMode csi.driver !csi.volumeAttributes !flexVolume")),
	"Service": allow(spec("type selector ports externalName externalIPs externalTrafficPolicy internalTrafficPolicy trafficDistribution",
		"sessionAffinity loadBalancerClass loadBalancerSourceRanges clusterIP clusterIPs ipFamilies ipFamilyPolicy")),

	"HorizontalPodAutoscaler.autoscaling": allow(spec("scaleTargetRef metrics behavior")),
	"PodDisruptionBudget.policy":          allow(spec("selector minAvailable maxUnavailable unhealthyPodEvictionPolicy")),
	"PriorityClass.scheduling.k8s.io":     allow(under("", "value preemptionPolicy")),
	"StorageClass.storage.k8s.io":         allow(under("", "provisioner reclaimPolicy volumeBindingMode allowedTopologies")),

	"Role.rbac.authorization.k8s.io":               rbacValues,
	"ClusterRole.rbac.authorization.k8s.io":        rbacValues,
	"RoleBinding.rbac.authorization.k8s.io":        rbacValues,
	"ClusterRoleBinding.rbac.authorization.k8s.io": rbacValues,
	"Role.authorization.openshift.io":              rbacValues,
	"RoleBinding.authorization.openshift.io":       rbacValues,

	"ValidatingWebhookConfiguration.admissionregistration.k8s.io": webhooksValues,
	"MutatingWebhookConfiguration.admissionregistration.k8s.io":   webhooksValues,
	"APIService.apiregistration.k8s.io":                           allow(spec("group version service")),
	"CustomResourceDefinition.apiextensions.k8s.io":               allow(spec("group scope names.kind names.plural conversion.strategy")),

	"Ingress.networking.k8s.io":                allow(spec("ingressClassName defaultBackend backend rules tls")),
	"IngressClass.networking.k8s.io":           allow(spec("controller")),
	"NetworkPolicy.networking.k8s.io":          allow(spec("podSelector policyTypes ingress egress")),
	"GatewayClass.gateway.networking.k8s.io":   allow(spec("controllerName parametersRef")),
	"ReferenceGrant.gateway.networking.k8s.io": allow(spec("from to")),
	"Gateway.gateway.networking.k8s.io": allow(spec("gatewayClassName addresses listeners.hostname listeners.port listeners.protocol",
		"listeners.allowedRoutes listeners.tls.mode listeners.tls.certificateRefs")),
	"HTTPRoute.gateway.networking.k8s.io": allow(spec(routeValues)),
	"GRPCRoute.gateway.networking.k8s.io": allow(spec(routeValues)),
	"TLSRoute.gateway.networking.k8s.io":  allow(spec(routeValues)),
	"TCPRoute.gateway.networking.k8s.io":  allow(spec(routeValues)),

	"CiliumNetworkPolicy.cilium.io":             allow(spec(ciliumValues), under("specs.", ciliumValues)),
	"CiliumClusterwideNetworkPolicy.cilium.io":  allow(spec(ciliumValues), under("specs.", ciliumValues)),
	"NetworkPolicy.crd.projectcalico.org":       allow(spec(calicoValues)),
	"GlobalNetworkPolicy.crd.projectcalico.org": allow(spec(calicoValues)),

	"Application.argoproj.io": allow(spec("project destination syncPolicy.syncOptions !info"),
		under("spec.source.", argoSourceValues), under("spec.sources.", argoSourceValues)),
	"ApplicationSet.argoproj.io":                allow(spec("!generators !template")),
	"Kustomization.kustomize.toolkit.fluxcd.io": allow(spec(fluxValues)),
	"HelmRelease.helm.toolkit.fluxcd.io":        allow(spec(fluxValues)),
	"GitRepository.source.toolkit.fluxcd.io":    fluxSourceValues,
	"OCIRepository.source.toolkit.fluxcd.io":    fluxSourceValues,
	"Bucket.source.toolkit.fluxcd.io":           fluxSourceValues,
	"HelmRepository.source.toolkit.fluxcd.io":   fluxSourceValues,
	"HelmChart.source.toolkit.fluxcd.io":        fluxSourceValues,

	"Certificate.cert-manager.io":        allow(spec("commonName dnsNames duration renewBefore issuerRef secretName")),
	"ExternalSecret.external-secrets.io": allow(spec("refreshInterval secretStoreRef target.name target.creationPolicy !target.template")),
	"SealedSecret.bitnami.com":           allow(spec("!encryptedData !template")),
}
