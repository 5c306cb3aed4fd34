package fair

import (
	"strings"
	"testing"
)

func TestTakeSharesTheLimitAmongGroups(t *testing.T) {
	items := strings.Fields("a1 a2 a3 a4 b1 b2 c1")
	for limit, want := range []string{"", "a1", "a1 b1", "a1 b1 c1", "a1 a2 b1 c1", "a1 a2 b1 b2 c1", "a1 a2 a3 b1 b2 c1", "a1 a2 a3 a4 b1 b2 c1"} {
		if got := strings.Join(Take(items, limit, func(item string) byte { return item[0] }), " "); got != want {
			t.Errorf("with a limit of %d: got %q, want %q", limit, got, want)
		}
	}
}
