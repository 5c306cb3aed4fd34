package redact

import (
	"regexp"
	"slices"
	"strings"
)

const (
	// shortestToken is the length from which a random string of both letter cases is masked with no name before it.
	shortestToken = 20
	// shortestPlainToken is that for one case only, which generated names and ids have too.
	shortestPlainToken = 24
	shortestHexToken   = 32
	// longRun is more letters and digits in a row than the words and suffixes of names have.
	longRun = 16
)

// vendorPrefixes start the tokens that their issuers made recognisable.
var vendorPrefixes = strings.Fields(`ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glrt- gldt- glptt- glcbt- glft- glimt- gloas- glsoat- glagent- glffct- GR1348941
	xoxa- xoxb- xoxc- xoxe- xoxe. xoxp- xoxr- xoxs- xapp- sk_live_ sk_test_ rk_live_ rk_test_ whsec_ hvs. hvb. hvr. ya29. GOCSPX- AIza 1//0
	glsa_ glc_ dckr_pat_ dckr_oat_ npm_ pypi- hf_ sk- SG. shpat_ shpss_ shpca_ dop_v1_ doo_v1_ dapi sntrys_ sntryu_ NRAK- NRII- lin_api_ tskey- pul-
	dp.st. dp.pt. sq0atp- sq0csp- xkeysib- AGE-SECRET-KEY- ATATT PMAK- key- rollcall_`)

var (
	awsKeyID = regexp.MustCompile(`^(?:AKIA|ASIA)[A-Z0-9]{16}$`)
	// beforeIdentifier ends the text before a random string that is there to be looked up.
	beforeIdentifier = regexp.MustCompile(`(?i)(?:(?:\b|_)(?:u?u?id|sha\d*|md5|h1)|(?:request|trace|span|correlation|container|operation|host)-?id|trace|request|` +
		`commit|revision|digest|checksum|hash|etag|fingerprint|serial|container|sandbox|/d|/folders)\W{1,5}$`)
)

func isTokenSymbol(c byte) bool { return c == '+' || c == '/' || c == '_' || c == '-' || c == '~' }
func isTokenByte(c byte) bool   { return isAlphanumeric(c) || isTokenSymbol(c) }

// findTokens finds vendors' tokens and, if asked to, those that only their randomness gives away.
func findTokens(s string, random bool) []span {
	var spans []span
	for i := 0; i < len(s); {
		if !isAlphanumeric(s[i]) {
			i++
			continue
		}
		if byteAt(s, i-1) == '\\' && strings.IndexByte("nrt", s[i]) >= 0 {
			i++
		}
		at := span{i, runEnd(s, i, isAlphanumeric)}
		if end := vendorTokenEnd(s, at); end > 0 {
			at.end = end
			spans = append(spans, at)
		} else if random {
			if token, found := randomToken(s, at); found && !beforeIdentifier.MatchString(s[max(0, token.start-24):token.start]) {
				at = token
				spans = append(spans, at)
			}
		}
		i = at.end
	}
	return spans
}

// vendorTokenEnd returns where a vendor's token that starts with a run ends, or 0.
func vendorTokenEnd(s string, run span) int {
	if run.end-run.start == 20 && awsKeyID.MatchString(s[run.start:run.end]) {
		return run.end
	}
	rest := s[run.start:]
	if len(rest) < longRun || byteAt(s, run.start-1) == '-' {
		return 0
	}
	i := slices.IndexFunc(vendorPrefixes, func(prefix string) bool { return prefix[0] == rest[0] && strings.HasPrefix(rest, prefix) })
	if i < 0 {
		return 0
	}
	body := strings.TrimRight(rest[len(vendorPrefixes[i]):runEnd(rest, len(vendorPrefixes[i]), isNameByte)], ".")
	// A pod may be called pypi-mirror-7d9f8c6b5-x2x4k, and a variable npm_config_registry.
	if len(body) < 10 || longestRun(body) < longRun && (body == strings.ToLower(body) || !looksGenerated(body)) {
		return 0
	}
	return run.start + len(vendorPrefixes[i]) + len(body)
}

// randomToken returns the random string that a run of letters and digits is, or is a part of.
func randomToken(s string, run span) (span, bool) {
	const shortestAnchor = 10
	if run.end-run.start < shortestAnchor {
		return run, false
	}
	text := s[run.start:run.end]
	mix := mixOf(text)
	if !mix.bothCases() {
		return run, mix.isPlainToken(text) && standsAlone(s, run)
	}
	if !mix.choppy() {
		return run, false
	}
	// Base64 has symbols, so the token goes on to either side until a word of a path or a name.
	token := run
	for isTokenByte(byteAt(s, token.start-1)) {
		end := runStart(s, token.start, isTokenSymbol)
		start := runStart(s, end, isAlphanumeric)
		if start == end || isWordOfName(s[start:end]) || beforeIdentifier.MatchString(s[max(0, start-1):token.start]) {
			break
		}
		token.start = start
	}
	for isTokenByte(byteAt(s, token.end)) {
		start := runEnd(s, token.end, isTokenSymbol)
		end := runEnd(s, start, isAlphanumeric)
		if isWordOfName(s[start:end]) {
			break
		}
		token.end = end
	}
	token.end = runEnd(s, token.end, oneOf("="))
	return token, token.end-token.start >= shortestToken
}

func isWordOfName(run string) bool {
	mix := mixOf(run)
	return len(run) >= 4 && mix.lower == len(run) || len(run) >= 8 && (mix.upper == 0 || mix.digits == 0 && !mix.choppy())
}

// standsAlone reports whether a run is no part of a host name, a path or an object's name.
func standsAlone(s string, run span) bool {
	before, after := byteAt(s, run.start-1), byteAt(s, run.end)
	joins := oneOf("./-_")
	return !joins(before) && (!joins(after) || !isAlphanumeric(byteAt(s, run.end+1)))
}

// mix counts the kinds of character in a run of letters and digits.
type mix struct {
	upper, lower, digits, vowels int
	// pieces are its numbers, words and runs of capitals.
	pieces int
}

func mixOf(run string) (m mix) {
	for i := range len(run) {
		c, previous := run[i], byteAt(run, i-1)
		var continues bool
		switch {
		case isUpper(c):
			m.upper, continues = m.upper+1, isUpper(previous)
		case isLower(c):
			m.lower, continues = m.lower+1, isLower(previous) || isUpper(previous) && !isUpper(byteAt(run, i-2))
		default:
			m.digits, continues = m.digits+1, isDigit(previous)
		}
		switch c | 0x20 {
		case 'a', 'e', 'i', 'o', 'u':
			m.vowels++
		}
		if !continues {
			m.pieces++
		}
	}
	return m
}

func (m mix) length() int { return m.upper + m.lower + m.digits }

func (m mix) bothCases() bool { return m.upper >= 2 && m.lower >= 2 }

// choppy tells random text, whose pieces are about two characters long, from words in camel case, which have
// five. In between, words have more vowels.
func (m mix) choppy() bool {
	return 10*m.length() < 29*m.pieces || m.length() < 4*m.pieces && 4*m.vowels < m.upper+m.lower
}

// isPlainToken reports whether a run of one letter case is random, and is no commit hash or digest.
func (m mix) isPlainToken(run string) bool {
	if m.length() < shortestPlainToken || m.digits < 2 || m.digits == m.length() || m.length() > 6*m.pieces {
		return false
	}
	return !isHex(run) || len(run) >= shortestHexToken && !isHash(run)
}

func isHex(s string) bool {
	return runEnd(s, 0, func(c byte) bool { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'f' }) == len(s)
}

func isHash(s string) bool { return (len(s) == 40 || len(s) == 64) && isHex(s) }

// runs yields the runs of letters and digits.
func runs(s string) func(yield func(string) bool) {
	return strings.FieldsFuncSeq(s, func(r rune) bool { return r > '~' || !isAlphanumeric(byte(r)) })
}

func longestRun(s string) (longest int) {
	for run := range runs(s) {
		longest = max(longest, len(run))
	}
	return longest
}

// looksGenerated reports whether a value is more likely a password or a key than a name, a version or a word.
func looksGenerated(value string) bool {
	if len(value) < shortestKnownSecret {
		return false
	}
	if strings.ContainsAny(value, "!#$%^&*") && strings.ContainsAny(value, "0123456789") && value != strings.ToLower(value) {
		return true
	}
	for run := range runs(value) {
		if len(run) < shortestKnownSecret {
			continue
		}
		m := mixOf(run)
		lettersAndDigits := m.digits > 0 && m.digits < m.length()
		if lettersAndDigits && m.length() >= longRun && (m.upper == 0 || m.lower == 0) ||
			m.length() >= longRun && m.lower == 0 && 4*m.vowels < m.upper ||
			m.upper > 0 && m.lower > 0 && m.choppy() {
			return true
		}
	}
	return false
}
