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
