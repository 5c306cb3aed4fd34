package node

import (
	"slices"
	"testing"
)

// Every token budget in the tests rests on this count.
func TestTokensCountsEachText(t *testing.T) {
	if got, want := Tokens(t, "", "hello world"), []int{0, 2}; !slices.Equal(got, want) {
		t.Errorf("Tokens = %v, want %v", got, want)
	}
}
