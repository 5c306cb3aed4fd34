# The issuer has lost its account, and a certificate runs out. After the refresh of certificates at Oath, 2018.
symptom: edge/portal
cause: ClusterIssuer//acme
edits:
- object: ClusterIssuer//acme
  patch: {status: {conditions: [{type: Ready, status: "False", reason: ErrRegisterACMEAccount, lastTransitionTime: "2026-02-01T00:00:00Z"}]}}
- object: Certificate/edge/front-door
  patch: {status: {notAfter: "2026-03-01T11:40:00Z", conditions: [{type: Ready, status: "False", reason: Expired, lastTransitionTime: "2026-03-01T11:40:00Z"}]}}
