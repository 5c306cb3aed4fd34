image:
  # Required. `scripts/build server` makes the image; push it to a registry of your own.
  repository: ""
  # The chart's version, when empty.
  tag: ""
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# Where clients reach the server. With an Ingress it defaults to https:// and its host.
publicURL: ""
# Company sign-in. Each key is the --oidc-… flag of that name, as clientId is --oidc-client-id.
# Once any is set, the server refuses to start without issuer, audience and a public URL.
oidc: {}
#  issuer: https://login.example.com
#  audience: https://rollcall.example.com/mcp
#  clientId: rollcall

# More flags of `rollcall serve`, such as --manifests or --rate-limit=600.
extraArgs: []
# For HTTPS_PROXY and the like.
extraEnv: []

# SQLite needs block storage: not NFS or the like. Uninstalling the chart leaves the claim.
persistence:
  size: 10Gi
  storageClass: ""
  existingClaim: ""

ingress:
  enabled: false
  host: ""
  className: ""
  # Leave it empty where the controller has the certificate.
  tlsSecret: ""
  # A push is sent in pieces of 4 MB, which is above the default limit of some controllers.
  annotations:
    nginx.ingress.kubernetes.io/proxy-body-size: 8m

resources:
  requests:
    cpu: 250m
    memory: 512Mi
  limits:
    memory: 2Gi

# Denies all traffic but what is listed here. Each "from" is a list of NetworkPolicy peers.
# With sign-in on, it also lets out DNS and the identity provider's port.
networkPolicy:
  enabled: true
  # Who may call the server. Anyone, when empty; every call still needs a credential.
  http:
    from: []
  # Who may scrape the server's own metrics, on port 9090. Nobody, when empty.
  metrics:
    from: []
  extraEgress: []

podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""
# Set the three ids to null where the platform assigns them, as OpenShift does.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile:
    type: RuntimeDefault
