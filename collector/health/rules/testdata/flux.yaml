- {kind: GitRepository.source.toolkit.fluxcd.io, is: Degraded AuthenticationFailed, conditions: Reconciling=True/ProgressingWithRetry Ready=False/AuthenticationFailed}
- {kind: GitRepository.source.toolkit.fluxcd.io, is: Suspended Suspended, conditions: Ready=False, spec: {suspend: true}}
- {kind: HelmRepository.source.toolkit.fluxcd.io, is: Healthy, spec: {type: oci}}
- kind: ImagePolicy.image.toolkit.fluxcd.io
  is: Progressing DependencyNotReady; uses flux/ImageRepository.image.toolkit.fluxcd.io/web
  conditions: Ready=False/DependencyNotReady
  age: 10m
  spec: {imageRepositoryRef: {name: web, namespace: flux}}
