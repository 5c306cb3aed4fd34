# Flux follows kstatus, which the generic rule knows. The collector judges Kustomization and HelmRelease itself.
- group: source.toolkit.fluxcd.io
  kinds: [GitRepository, OCIRepository, Bucket, HelmRepository, HelmChart, ExternalArtifact]
  checks: &flux
    - suspended: flag(spec.suspend)
    # An OCI HelmRepository is only an address, which no controller visits.
    - healthy: kind == 'HelmRepository' && text(spec.type) == 'oci' && !isFalse('Ready')
    - degraded: isTrue('Stalled')
      condition: Stalled
    - degraded: isTrue('FetchFailed')
      condition: FetchFailed
    - progressing: isFalse('Ready') && reason('Ready') in ['Progressing', 'DependencyNotReady']
      condition: Ready
    - degraded: isFalse('Ready')
      condition: Ready
    - progressing: isTrue('Reconciling')
      condition: Reconciling

- group: image.toolkit.fluxcd.io
  kinds: [ImageRepository, ImagePolicy, ImageUpdateAutomation]
  checks: *flux
  references:
    - {type: uses, kind: ImageRepository.image.toolkit.fluxcd.io, to: spec.imageRepositoryRef}
    - {type: uses, kind: GitRepository.source.toolkit.fluxcd.io, to: spec.sourceRef}

- group: notification.toolkit.fluxcd.io
  kinds: [Receiver]
  checks: *flux

- group: fluxcd.controlplane.io
  kinds: [FluxInstance, ResourceSet]
  checks: *flux

- group: infra.contrib.fluxcd.io
  kinds: [Terraform]
  checks: *flux
