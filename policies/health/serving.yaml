# Knative's conditions are Unknown while it works, and False only when it has given up.
- group: serving.knative.dev
  kinds: [Service, DomainMapping]
  hosts: text(status.url).split('//')[1]
  checks: &knative
    - degraded: isFalse('Ready')
      condition: Ready

# A Revision owns the Deployment, and one that has no traffic has no pods.
- group: serving.knative.dev
  kinds: [Revision, Configuration]
  checks:
    - suspended: kind == 'Revision' && text(metadata.labels['serving.knative.dev/routingState']) == 'reserve'
      reason: NoTraffic
    - degraded: isFalse('Ready')
      condition: Ready

- {group: eventing.knative.dev, kinds: [Broker, Trigger], checks: *knative}
- {group: sources.knative.dev, kinds: [KafkaSource, PingSource, ApiServerSource], checks: *knative}

- group: operator.knative.dev
  kinds: [KnativeServing, KnativeEventing]
  checks:
    - progressing: isFalse('Ready') && reason('Ready') in ['NotReady', 'Installing']
      condition: Ready

- group: serving.kserve.io
  kinds: [InferenceService, InferenceGraph]
  hosts: text(status.url).split('//')[1]
  checks:
    - suspended: isTrue('Stopped')
      condition: Stopped
    - degraded: text(status.modelStatus.transitionStatus) in ['BlockedByFailedLoad', 'InvalidSpec']
      reason: ModelNotLoaded
      message: status.modelStatus.lastFailureInfo.message
    - progressing: text(status.modelStatus.transitionStatus) == 'InProgress' && !isTrue('Ready')
      condition: Ready
    - degraded: isFalse('Ready')
      condition: Ready

- group: openfaas.com
  kinds: [Function]
  checks:
    - suspended: isTrue('Ready') && isFalse('Healthy') && !isTrue('Stalled') && number(status.replicas) == 0
      reason: ScaledToZero

- group: core.spinkube.dev
  kinds: [SpinApp]
  checks:
    - degraded: isFalse('Progressing')
      condition: Progressing
    - progressing: isFalse('Available')
      condition: Available

- group: camel.apache.org
  kinds: [Integration, Pipe]
  checks:
    - progressing: text(status.phase) in ['Initialization', 'Building Kit', 'Deploying', 'Waiting For Platform']
