// Package policies embeds the rules that ship with Rollcall, which are data and not code.
package policies

import _ "embed"

// Schema declares what a Cedar policy can speak of.
//
//go:embed rollcall.cedarschema
var Schema []byte

// Roles holds the right of each role to each root.
//
//go:embed roles.cedar
var Roles []byte

// Scorecard holds the checks that every service is graded on.
//
//go:embed scorecard.yaml
var Scorecard []byte
