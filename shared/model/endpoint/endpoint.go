// Package endpoint reads the address of a Rollcall server as people give it.
package endpoint

import "strings"

// Base is the address that routes are added to. People also give the MCP URL, which `tenant create` prints.
func Base(address string) string {
	address = strings.TrimRight(address, "/")
	if strings.HasSuffix(address, "/t/mcp") || strings.HasSuffix(address, "//mcp") {
		return address // That is a tenant's name, or a host's.
	}
	return strings.TrimSuffix(address, "/mcp")
}
