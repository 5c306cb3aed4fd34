# Two services that booking calls both need the cache. Neither is the cause, whichever of them leads to it.
symptom: tickets/booking
cause: Deployment/stores/cache
given:
- {object: Deployment/money/ledger, by: installer, patch: {spec: {template: {spec: {containers: [{name: main, env: [{name: CACHE_ADDR, value: "cache.stores.svc:80"}]}]}}}}, recreate: true}
pods:
- {workload: stores/cache, state: oom}
- {workload: tickets/seats, state: crash, message: no session store}
- {workload: money/ledger, state: crash, message: no session store}
