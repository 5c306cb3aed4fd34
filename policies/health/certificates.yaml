# cert-manager, under its present API group and its first one, and other issuers of certificates.
- groups: [cert-manager.io, certmanager.k8s.io]
  kinds: [Certificate]
  expiresAt: status.notAfter
  hosts: spec.dnsNames
  checks:
    - degraded: reason('Ready') == 'Expired'
      condition: Ready
      after: 0s
    # Issuing turns False when an attempt fails, and goes away when one succeeds.
    - degraded: isFalse('Issuing') && !isTrue('Ready')
      condition: Issuing
    - progressing: isTrue('Issuing') && !isTrue('Ready')
      condition: Ready
    - progressing: reason('Ready') in ['InProgress', 'TemporaryCertificate', 'Pending']
      condition: Ready
    - degraded: isFalse('Ready')
      condition: Ready
    - atRisk: isFalse('Issuing')
      condition: Issuing
      reason: RenewalFailed
    - atRisk: has(status.renewalTime)
      due: status.renewalTime
      after: 1h
      reason: RenewalOverdue
      message: "'it was due for renewal at ' + text(status.renewalTime) + ', and expires at ' + text(status.notAfter)"
  references:
    - {type: produces, kind: Secret, to: spec.secretName}
    - {type: uses, kind: Issuer.cert-manager.io, to: spec.issuerRef}

- groups: [cert-manager.io, certmanager.k8s.io]
  kinds: [Issuer]
  clusterKinds: [ClusterIssuer]
  checks:
    - degraded: isFalse('Ready')
      condition: Ready

- group: awspca.cert-manager.io
  kinds: [AWSPCAIssuer]
  clusterKinds: [AWSPCAClusterIssuer]

- group: cas-issuer.jetstack.io
  kinds: [GoogleCASIssuer]
  clusterKinds: [GoogleCASClusterIssuer]

- group: trust.cert-manager.io
  clusterKinds: [Bundle]

- group: networking.gke.io
  kinds: [ManagedCertificate]
  expiresAt: status.expireTime
  hosts: spec.domains
  state: status.certificateStatus
  states:
    healthy: [Active]
    progressing: [Provisioning]
    degraded: [ProvisioningFailed, ProvisioningFailedPermanently, RenewalFailed]
  checks:
    - degraded: items(status.domainStatus).exists(d, text(d.status).startsWith('Failed'))
      reason: DomainNotValidated
      message: status.domainStatus.filter(d, text(d.status).startsWith('Failed')).map(d, text(d.domain) + ' is ' + d.status)
