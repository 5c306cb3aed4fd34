- kind: ExternalSecret.external-secrets.io
  is: Degraded SecretSyncedError; produces shop/Secret/db; uses shop/SecretStore.external-secrets.io/vault
  conditions: Ready=False/SecretSyncedError
  spec: {target: {name: db}, secretStoreRef: {name: vault}}
- {kind: ExternalSecret.external-secrets.io, is: Healthy; produces shop/Secret/a, conditions: Ready=True/SecretSynced}
- {kind: ClusterSecretStore.external-secrets.io, is: Degraded ValidationFailed, conditions: Ready=False/ValidationFailed}
- kind: ClusterSecretStore.external-secrets.io
  is: Degraded InvalidProviderConfig; uses platform/Secret/vault-login
  conditions: Ready=False/InvalidProviderConfig
  spec: {provider: {vault: {auth: {tokenSecretRef: {name: vault-login, namespace: platform, key: token}}}}}
- {kind: ClusterExternalSecret.external-secrets.io, is: Healthy, conditions: NotReady=True Ready=True}
- {kind: ClusterExternalSecret.external-secrets.io, is: Degraded NamespacesFailed, conditions: Ready=True PartiallyReady=True}
- {kind: SealedSecret.bitnami.com, is: Degraded NotSynced; produces shop/Secret/a, conditions: Synced=False}
