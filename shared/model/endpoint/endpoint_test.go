package endpoint

import "testing"

func TestTheMCPURLStandsForItsEndpoint(t *testing.T) {
	for given, want := range map[string]string{
		"https://r.example.com/mcp/": "https://r.example.com", "https://r.example.com/live": "https://r.example.com/live",
		"https://r.example.com/t/mcp": "https://r.example.com/t/mcp", "https://r.example.com/t/mcp/mcp": "https://r.example.com/t/mcp",
		"https://mcp": "https://mcp",
	} {
		if got := Base(given); got != want {
			t.Errorf("Base(%q) = %q, want %q", given, got, want)
		}
	}
}
