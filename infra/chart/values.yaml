# The cluster's name in Rollcall. It must be the one that the token was created for. Required.
cluster: ""
# The environment of workloads that have no label of their own, such as prod. Required.
environment: ""
# Rollcall's endpoint, such as https://rollcall.example.com. Required.
server: ""
# Allow a plain http:// server, as behind a service mesh.
allowHTTP: false

# A Secret in the release's namespace, holding a token with the ingest:write scope. Required.
token:
  existingSecret: ""
  key: token

# A Secret holding a random key that all of a tenant's collectors share.
# Without it, Rollcall cannot tell whether configuration values differ between clusters.
digestKey:
  existingSecret: ""
  key: digest-key

# A ConfigMap holding the authority of an endpoint whose certificate is not publicly trusted.
serverCA:
  existingConfigMap: ""
  key: ca.crt

# How often changes are pushed, from 1s to 2m. A workload that turns Degraded is pushed at once.
interval: 60s
# Read only these namespaces. Empty means all of them.
namespaces: []
# Secrets hold Helm's releases. Only their names, types and key names ever leave the cluster,
# but Kubernetes cannot grant that without the values. When false, answers report a gap.
readSecrets: true
# Which custom resources may be read. The others are gaps in answers.
#   known  the kinds that Rollcall has rules for, by name, but for those that hold credentials
#   all    list and watch on everything, which includes Secrets
#   none   only what Kubernetes itself has
# A list adds whole API groups, as in [known, example.com, s3.aws.upbound.io].
customResources: known
# Your own health rules: a list of rules, or a map from file names to their text.
healthRules: []
# Send cleaned Argo CD Applications for the manifest root.
manifests: false
# Also send the ids of critical and high findings in Trivy Operator's reports, and not only their counts.
cves: false
# Read this cluster's firing alerts.
alertmanager:
  url: ""
  # They pick this cluster's alerts from a shared Alertmanager, as in: - cluster="prod-eu-1"
  matchers: []
  # For basic authentication: a Secret whose key "url" holds the same URL with a user and password.
  existingSecret: ""
# The label whose value is a workload's service key.
serviceLabel: ""
# The names and API server addresses that an Argo CD hub knows this cluster by.
aliases: []
# Links to a workload's logs, as name: URL template.
logLinks: {}

image:
  # Where you pushed the collector's image. No public registry has it, so the default works only
  # where you have loaded the image onto the nodes.
  repository: rollcall-collector
  # The chart's appVersion when empty.
  tag: ""
  # Takes the place of the tag when set.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

rbac:
  create: true
  # With namespaces set, false installs no ClusterRole. Nodes and other cluster-wide kinds become gaps.
  clusterScoped: true
serviceAccount:
  create: true
  # The release's full name when empty.
  name: ""

# Room for about 3,000 workloads and 20,000 custom objects; memory grows in step with them.
resources:
  requests:
    cpu: 100m
    memory: 128Mi
  limits:
    cpu: "1"
    memory: 384Mi

# Denies all traffic but what is listed here. Each "to" or "from" is a list of NetworkPolicy peers.
networkPolicy:
  enabled: true
  # A chart cannot know these three addresses, so an empty "to" allows the ports to any. Narrow them.
  # The resolver is not always a pod: with EKS Auto Mode or NodeLocal DNSCache it is on the node.
  dns:
    to: []
    ports: [53]
  apiServer:
    to: []
    # Cilium does not match the API server by ipBlock. This names it in a CiliumNetworkPolicy, in place of "to".
    cilium: false
    ports: [443, 6443]
  # The port is the one in the server's URL.
  server:
    to: []
  # The port is the one in alertmanager.url. If its Service forwards that to another, add the pod's to extraEgress.
  alertmanager:
    to: []
  # Who may scrape /metrics. Nobody, when empty.
  metrics:
    from: []
  extraEgress: []

# For HTTPS_PROXY and the like.
extraEnv: []
podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""
# Set runAsUser and runAsGroup to null where the platform assigns them, as OpenShift does.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  seccompProfile:
    type: RuntimeDefault
