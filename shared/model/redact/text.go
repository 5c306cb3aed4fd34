// Package redact decides what text and which values may leave a cluster or a repository.
//
// Records are built from an allow-list, so this is the second guard: it is for the free text
// that has to leave, and for settings, whose values leave only when they are plainly harmless.
package redact

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Mask stands where a secret was.
const Mask = "[redacted]"

const (
	ellipsis = "…"
	// lookahead is how far past the cut Text reads, so that a secret across the cut is still known.
	lookahead = 4096
	// shortestKnownSecret keeps Without from masking every "1" or "true" in a message.
	shortestKnownSecret = 6
)

// shape is one way that a secret looks. Its groups, if it has any, are kept.
type shape struct {
	// cues are lower-case strings of which a match holds one. They spare most text the pattern.
	cues    []string
	pattern *regexp.Regexp
	// harmless, if set, is given a match and the text after it, and may let it stand.
	harmless func(match, rest string) bool
}

const (
	secretWord  = `(?:pass(?:word|wd|phrase)?|pwd|secret|token|credentials?|(?:api|access|private|client|secret|account|signing|encryption|license|master)[_.-]?key|[_.-]key|key[_.-]?base|[_.-]pw|signature|\bsig|dsn|cookie)`
	quotedValue = `\\"(?:[^"\\]|\\[^"])*(?:\\")?|"(?:[^"\\]|\\.)*"?|'[^']*'?`
)

var secretCues = []string{"pass", "pw", "secret", "token", "credential", "key", "sig", "dsn", "cookie"}

var shapes = []shape{
	{cues: []string{"private key"}, pattern: regexp.MustCompile(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY.*?(?:-----END [A-Z ]*-----|$)`)},
	{cues: []string{"://"}, pattern: regexp.MustCompile(`(://)(?:[^\s/@"']*:[^\s"']*|[^\s/"']+)(@)`), harmless: holdsNoCredential},
	{cues: []string{"@tcp("}, pattern: regexp.MustCompile(`(\w:)\S+(@tcp\()`)},
	{cues: []string{"hooks.slack.com", "/api/webhooks/"}, pattern: regexp.MustCompile(`(hooks\.slack\.com/\w+/|/api/webhooks/)[\w/-]+`)},
	{cues: []string{"authorization"}, pattern: regexp.MustCompile(`(?i)(authorization\\?["']?\s*[:=]\s*\\?["'\[]?(?:basic|bearer|token) +)[^\s"'\\]+`)},
	{cues: []string{"authorization"}, pattern: regexp.MustCompile(`(Authorization\\?["']?\s*[:=]\s*\\?["'\[]?)[\w.~+/=-]{16,}`)},
	{cues: []string{"basic "}, pattern: regexp.MustCompile(`(\bBasic +)[A-Za-z0-9+/]{14,}=+`)},
	// Go's HTTP client quotes the address that failed, and so the kubelet quotes a probe's query.
	{cues: []string{"?"}, pattern: regexp.MustCompile(`(\b(?:Get|Head|Post|Put) \\?"https?://[^\s"?]+\?)[^\s"\\]+`)},
	{cues: []string{"key=", "auth="}, pattern: regexp.MustCompile(`(?i)([?&](?:key|auth)=)[^\s&"']+`)},
	{cues: []string{`auth"`, `auth\"`}, pattern: regexp.MustCompile(`("auth\\?":\s*)(?:` + quotedValue + `)`)},
	{cues: []string{"password"}, pattern: regexp.MustCompile(`(?i)(<password>|\bpassword ["'])[^<"'\n]+`)},
	{cues: secretCues, pattern: regexp.MustCompile(`((?:PASSWORD|SECRET|TOKEN|API_KEY)(?:_[A-Z0-9]+)+=)(?:` + quotedValue + `|[^\s&]+)`), harmless: namesASecret},
	{cues: []string{"password is ", "passphrase is "}, pattern: regexp.MustCompile(`(?i)(pass(?:word|phrase) is +)\S{6,}`), harmless: endsInAWord},
	{cues: []string{"jdbc:oracle:", "sqlplus "}, pattern: regexp.MustCompile(`(?i)((?:jdbc:oracle:\w+:|\bsqlplus (?:-\w+ )*)[\w$#]+/)(?:"[^"]*"|[^\s@]+)`)},
	// A Telegram bot's token.
	{cues: []string{":aa"}, pattern: regexp.MustCompile(`\d{8,12}:AA[\w-]{30,}`)},
	{cues: []string{"bearer "}, pattern: regexp.MustCompile(`(?i)(\bbearer +)[\w.~+/=-]{16,}`)},
	{cues: []string{"eyj"}, pattern: regexp.MustCompile(`eyJ[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]*)?`)},
	{cues: []string{"akia", "asia", "aiza"}, pattern: regexp.MustCompile(`\b(?:(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30,})`)},
	{
		cues: []string{"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "_pat_", "glpat-", "xox", "k_live_", "k_test_", "npm_", "hvs.", "ya29.", "glsa_"},
		pattern: regexp.MustCompile(
			`\b(?:(?:gh[pousr]_|github_pat_|dckr_pat_|glpat-|xox[a-z]-|[sr]k_(?:live|test)_|hvs\.|ya29\.|glsa_)[\w-]{10,}|npm_[A-Za-z0-9]{30,})`),
	},
	{cues: []string{"rollcall_"}, pattern: regexp.MustCompile(`\brollcall_[\w-]+_[a-z2-7]{12}_[a-z2-7]+`)},
	{cues: []string{"sk-"}, pattern: regexp.MustCompile(`(^|[^\w-])sk-(?:(?:ant|proj)-[\w-]{20,}|[A-Za-z0-9]{20,})`)},
	// Argo CD quotes its Helm command line, parameters and all, when rendering fails.
	{cues: []string{"--set"}, pattern: regexp.MustCompile(`(--set(?:-\w+)?[ =][^\s=]+=)(?:` + quotedValue + `|\S+)`)},
	// The kubelet quotes the command of a probe that timed out, and of a hook that failed.
	{cues: []string{"command "}, pattern: regexp.MustCompile(`(?s)(\bcommand ["']).*?(["'] (?:timed out|exited with))`)},
	{cues: []string{"lifecycle hook"}, pattern: regexp.MustCompile(`(?s)(lifecycle hook \(\[).*?(\]\) for |$)`)},
	{cues: []string{"curl "}, pattern: regexp.MustCompile(`(\bcurl\b[^\n|;]*? (?:-u|--user)[ =]?["']?[^\s:]+:)[^\s"']+`)},
	{cues: []string{"mysql", "mariadb"}, pattern: regexp.MustCompile(`(\b(?:mysql|mariadb)\w* (?:[^\n|;]*? )?-p)\S+`)},
	{cues: []string{"sshpass", "redis-cli"}, pattern: regexp.MustCompile(`(\bsshpass -p ?|\bredis-cli (?:[^\n|;]*? )?-a )\S+`)},
	// A rejected patch is quoted whole, with its env literals.
	{cues: []string{`value"`, `value\"`}, pattern: regexp.MustCompile(`(?i)("value\\?":\s*)(?:` + quotedValue + `)`)},
	{cues: []string{`data"`, `data\"`}, pattern: regexp.MustCompile(`("(?:data|stringData|binaryData)\\?":\s*\{)(?:` + quotedValue + `|[^}"'])+`)},
	// The API server and Helm print what they refuse as Go values.
	{cues: []string{"value:"}, pattern: regexp.MustCompile(`(Name:\\?"[^"]*", Value:)(?:` + quotedValue + `)`)},
	{cues: []string{" value:"}, pattern: regexp.MustCompile(`(map\[name:\S+ value:)[^\]]+`)},
	{cues: secretCues, pattern: regexp.MustCompile(`(?i)((?:^|\s)--[\w-]*` + secretWord + ` +)(?:` + quotedValue + `|[^\s-]\S*)`)},
	{
		cues:     secretCues,
		pattern:  regexp.MustCompile(`(?i)(` + secretWord + `\\?["']?[ \t]*(?:=>?|:)[ \t]*)(?:` + quotedValue + `|[^\s&]+)`),
		harmless: isProse,
	},
}

var (
	hostPortAndPath = regexp.MustCompile(`^://[\w.-]+:\d+/[\w./:-]*@$`)
	wrappedError    = regexp.MustCompile(`^(?i:token|secret|credentials?|signature): [A-Za-z][a-z]{1,11}$`)
	secretsPlace    = regexp.MustCompile(`^\w+_(?:NAME|FILE|PATH|DIR|ARN|TTL)=`)
	secretLabel     = regexp.MustCompile(secretWord + `$`)
	lastWord        = regexp.MustCompile(` (?:[A-Za-z][a-z]*(?:-[a-z]+)*|[A-Z]+|base64(?:-[a-z]+)?)[.,:;!)"'\\]*$`)
	anotherWord     = regexp.MustCompile(`^ [a-z]+(?:[ :]|$)`)
)

// holdsNoCredential passes git's fixed user, and an image digest after a host and port.
func holdsNoCredential(match, _ string) bool {
	return match == "://git@" || hostPortAndPath.MatchString(match)
}

// namesASecret passes a variable that only says where a secret is.
func namesASecret(match, _ string) bool { return secretsPlace.MatchString(match) }

// endsInAWord passes "password is incorrect", which gives no password.
func endsInAWord(match, _ string) bool { return lastWord.MatchString(match) }

// isProse passes Go's "failed to fetch token: unexpected status", which assigns nothing.
func isProse(match, rest string) bool {
	return wrappedError.MatchString(match) && anotherWord.MatchString(rest)
}

// Text returns s as valid UTF-8 of at most limit bytes, with known token shapes masked and no
// control characters but newline and tab.
func Text(s string, limit int) string {
	if s == "" {
		return ""
	}
	if len(s) > limit+lookahead {
		s = s[:limit+lookahead]
		// Masks can shorten the text enough to bring its cut end, maybe half a token, into view.
		if space := strings.LastIndexAny(s[limit:], " \n"); space >= 0 {
			s = s[:limit+space]
		}
		s += ellipsis
	}
	s = strings.Map(printable, s)
	lower := strings.ToLower(s)
	for _, shape := range shapes {
		if slices.ContainsFunc(shape.cues, func(cue string) bool { return strings.Contains(lower, cue) }) {
			s = shape.mask(s)
		}
	}
	return truncate(s, limit)
}

// mask replaces each match, keeping the first group before the mask and the second after it.
func (sh shape) mask(s string) string {
	var masked []byte
	done := 0
	for _, match := range sh.pattern.FindAllStringSubmatchIndex(s, -1) {
		if sh.harmless == nil || !sh.harmless(s[match[0]:match[1]], s[match[1]:]) {
			masked = sh.pattern.ExpandString(append(masked, s[done:match[0]]...), "${1}"+Mask+"${2}", s, match)
			done = match[1]
		}
	}
	return string(masked) + s[done:]
}

// Label is Text for a label's value, which is masked whole under a name such as db-password.
func Label(name, value string, limit int) string {
	lower := strings.ToLower(name)
	cued := slices.ContainsFunc(secretCues, func(cue string) bool { return strings.Contains(lower, cue) })
	if cued && value != "" && secretLabel.MatchString(lower) && value != "true" && value != "false" {
		return Mask
	}
	return Text(value, limit)
}

// Without masks values that are known to be secret, whatever their shape.
func Without(s string, secrets []string) string {
	for _, secret := range secrets {
		if len(secret) >= shortestKnownSecret {
			s = strings.ReplaceAll(s, secret, Mask)
		}
	}
	return s
}

func printable(r rune) rune {
	const firstTag, lastTag = 0xE0000, 0xE007F // invisible to people, legible to models
	if r != '\n' && r != '\t' && unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r >= firstTag && r <= lastTag {
		return -1
	}
	return r
}

func truncate(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	if limit < len(ellipsis) {
		return ""
	}
	return strings.ToValidUTF8(s[:limit-len(ellipsis)], "") + ellipsis
}
