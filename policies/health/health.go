// Package health embeds the rules that judge custom resources. docs/health-rules.md describes them.
package health

import "embed"

// Rules holds one file for each operator, or family of operators.
//
//go:embed *.yaml
var Rules embed.FS
