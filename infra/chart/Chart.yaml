apiVersion: v2
name: rollcall-collector
description: Reads one Kubernetes cluster and pushes redacted snapshots of it to Rollcall.
type: application
# scripts/build sets both versions when it packages the chart.
version: 0.1.0
appVersion: "0.1.0"
kubeVersion: ">=1.25.0-0"
