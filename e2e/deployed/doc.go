// Package deployed tests Rollcall as template.yaml deploys it, against the stand-ins of e2e/internal/aws.
package deployed
