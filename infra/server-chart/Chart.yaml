apiVersion: v2
name: rollcall
description: Runs `rollcall serve` on a volume, as the endpoint that collectors push to and agents ask.
type: application
# scripts/build sets both versions when it packages the chart.
version: 0.1.0
appVersion: "0.1.0"
kubeVersion: ">=1.25.0-0"
