- kind: Certificate.cert-manager.io
  is: Healthy; produces shop/Secret/tls; uses /ClusterIssuer.cert-manager.io/acme; shop.example.com
  conditions: Ready=True
  spec: {secretName: tls, dnsNames: [shop.example.com], issuerRef: {kind: ClusterIssuer, name: acme}}
  status: {notAfter: "2026-05-01T00:00:00Z", renewalTime: "2026-03-10T11:00:01Z"}
- {kind: Certificate.cert-manager.io, is: Healthy; at risk RenewalOverdue, conditions: Ready=True, status: {renewalTime: "2026-03-10T11:00:00Z"}}
- {kind: Certificate.cert-manager.io, is: Degraded Expired, conditions: Ready=True, status: {notAfter: "2026-03-10T12:00:00Z"}}
- {kind: Certificate.cert-manager.io, is: Healthy; at risk RenewalFailed, conditions: Ready=True Issuing=False/Failed}
- {kind: Certificate.cert-manager.io, is: Progressing DoesNotExist, conditions: Ready=False/DoesNotExist Issuing=True, age: 5m}
- {kind: Certificate.cert-manager.io, is: Degraded DoesNotExist, conditions: Ready=False/DoesNotExist Issuing=True}
- {kind: Certificate.cert-manager.io, is: Unknown NoStatus}
- {kind: ClusterIssuer.cert-manager.io, is: Degraded ErrRegisterACMEAccount, conditions: Ready=False/ErrRegisterACMEAccount}
- {kind: ManagedCertificate.networking.gke.io, is: Degraded DomainNotValidated, status: {certificateStatus: Provisioning, domainStatus: [{status: FailedNotVisible}]}}
