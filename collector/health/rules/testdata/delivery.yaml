- kind: Canary.flagger.app
  is: Degraded Failed; scales shop/DaemonSet.apps/web; owns shop/DaemonSet.apps/web-primary
  spec: {targetRef: {apiVersion: apps/v1, kind: DaemonSet, name: web}}
  status: {phase: Failed}
- {kind: Canary.flagger.app, is: Suspended WaitingPromotion, conditions: Promoted=Unknown, status: {phase: WaitingPromotion}}
- {kind: PipelineRun.tekton.dev, is: Degraded PipelineRunTimeout; of build, conditions: Succeeded=False/PipelineRunTimeout, age: 1s, metadata: {labels: {tekton.dev/pipeline: build}}}
- {kind: PipelineRun.tekton.dev, is: Suspended Cancelled, conditions: Succeeded=False/Cancelled}
- {kind: TaskRun.tekton.dev, is: Progressing Running, conditions: Succeeded=Unknown/Running}
- {kind: Rollout.rollouts.kruise.io, is: Suspended Paused, status: {phase: Progressing, canaryStatus: {currentStepState: StepPaused}}}
