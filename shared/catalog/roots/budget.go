package roots

import "strings"

// tokensAtMost is a high estimate of what a model's tokenizer makes of a reply. Ordinary replies come to
// about half of it. It allows for what splits badly: random names, digits, and scripts that cost a token a byte.
func tokensAtMost(text []byte) int {
	// In sixths of a token.
	const (
		lower     = 3
		upper     = 4
		digit     = 2
		structure = 3
		other     = 6
		// turn is added where letters and digits meet, or a capital follows a small letter: a token ends there.
		turn = 3
	)
	sum, previous := 0, other
	for _, c := range text {
		cost := other
		switch {
		case 'a' <= c && c <= 'z':
			if cost = lower; previous == digit {
				sum += turn
			}
		case 'A' <= c && c <= 'Z':
			if cost = upper; previous == digit || previous == lower {
				sum += turn
			}
		case '0' <= c && c <= '9':
			if cost = digit; previous != digit {
				sum += other - digit
			}
		case strings.IndexByte(`":, `, c) >= 0:
			sum, previous = sum+structure, other
			continue
		}
		sum, previous = sum+cost, cost
	}
	return (sum + other - 1) / other
}

// shorten cuts a message, which its collector has masked already, to about so many bytes.
func shorten(message string, bytes int) string {
	if len(message) <= bytes {
		return message
	}
	return strings.ToValidUTF8(message[:bytes], "") + "…"
}
