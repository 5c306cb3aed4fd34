// Package holmesgpt holds the file that connects HolmesGPT, so that `rollcall connect` prints the same one.
package holmesgpt

import (
	_ "embed"
	"strconv"
	"strings"
)

//go:embed rollcall.yaml
var config string

// Config is the file, with an MCP endpoint in the place of the example's.
func Config(url string) string {
	return strings.Replace(config, `"https://rollcall.example.com/mcp"`, strconv.Quote(url), 1)
}
