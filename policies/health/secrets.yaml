# Operators that write Secrets. When one fails, the last Secret stays, and quietly goes out of date.
- group: external-secrets.io
  kinds: [ExternalSecret]
  checks:
    # The provider has no such secret, and the deletionPolicy says that this is to be expected.
    - healthy: isTrue('Ready')
      condition: Ready
    - degraded: isFalse('Ready')
      condition: Ready
  references:
    - type: produces
      kind: Secret
      to: "text(spec.target.creationPolicy) == 'None' ? '' : text(spec.target.name) != '' ? spec.target.name : metadata.name"
    - {type: uses, kind: SecretStore.external-secrets.io, to: spec.secretStoreRef}

- group: external-secrets.io
  kinds: [SecretStore, PushSecret]
  clusterKinds: [ClusterSecretStore, ClusterPushSecret]
  checks:
    - degraded: isFalse('Ready')
      condition: Ready
  references:
    - {type: uses, kind: SecretStore.external-secrets.io, to: spec.secretStoreRefs}
    - {type: uses, kind: Secret, to: spec.provider.vault.auth.tokenSecretRef}
    - {type: uses, kind: Secret, to: spec.provider.vault.auth.appRole.secretRef}
    - {type: uses, kind: Secret, to: spec.provider.aws.auth.secretRef.secretAccessKeySecretRef}
    - {type: uses, kind: Secret, to: spec.provider.gcpsm.auth.secretRef.secretAccessKeySecretRef}

- group: external-secrets.io
  clusterKinds: [ClusterExternalSecret]
  checks:
    - degraded: size(items(status.failedNamespaces)) > 0
      reason: NamespacesFailed
      message: status.failedNamespaces.map(n, text(n['namespace']) + ' ' + text(n.reason))
    # Early versions append a condition for each change, and the last one counts.
    - degraded: items(status.conditions).size() > 0 && status.conditions[status.conditions.size() - 1].?type.orValue('') in ['PartiallyReady', 'NotReady'] && text(status.conditions[status.conditions.size() - 1].status) == 'True'
      from: status.conditions[status.conditions.size() - 1]
      reason: NamespacesFailed
    - degraded: isFalse('Ready')
      condition: Ready
    - healthy: isTrue('Ready')
      condition: Ready

- group: kubernetes-client.io
  kinds: [ExternalSecret]
  message: status.status
  checks:
    - degraded: text(status.status).startsWith('ERROR')
      reason: SecretSyncedError
    - healthy: text(status.status) == 'SUCCESS'
  references:
    - {type: produces, kind: Secret, to: metadata.name}

- group: bitnami.com
  kinds: [SealedSecret]
  checks:
    - degraded: isFalse('Synced')
      condition: Synced
  references:
    - {type: produces, kind: Secret, to: metadata.name}

- group: onepassword.com
  kinds: [OnePasswordItem]
  references:
    - {type: produces, kind: Secret, to: metadata.name}

- group: secrets.hashicorp.com
  kinds: [VaultStaticSecret, VaultDynamicSecret, VaultPKISecret]
  statusOptional: true
  checks:
    - degraded: isFalse('SecretSynced')
      condition: SecretSynced
  references:
    - {type: produces, kind: Secret, to: spec.destination.name}

- group: secrets.hashicorp.com
  kinds: [VaultAuth, VaultConnection]
  checks:
    - degraded: has(status.valid) && !flag(status.valid)
      reason: Invalid
    - healthy: flag(status.valid)
