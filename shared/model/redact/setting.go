package redact

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

const (
	maxName        = 253
	digestBytes    = 12
	longestLiteral = 12
)

var (
	// secretParts count anywhere in a name, secretWords only as a whole word of it.
	secretParts = []string{
		"passw", "passphrase", "passcode", "secret", "token", "credential", "apikey", "accesskey", "privatekey",
		"signature", "bearer", "authorization", "connectionstring", "connstr", "webhook", "cookie", "keystore",
	}
	secretWords = []string{
		"key", "keys", "pass", "pwd", "pw", "pin", "otp", "totp", "pat", "psk", "auth", "cred", "creds", "dsn",
		"salt", "pepper", "seed", "cert", "private", "jwt", "hmac", "license", "cvv",
	}

	harmlessValue = regexp.MustCompile(`^(?i:true|false|yes|no|on|off|enabled|disabled` +
		`|trace|debug|info|notice|warn|warning|error|critical|fatal|panic` +
		`|-?\d{1,5}(?:\.\d{1,3})?|(?:\d{1,5}(?:\.\d{1,3})?(?:ns|us|ms|s|m|h|d))+)$`)
)

// SecretName reports whether a variable, flag or key is named as secrets are.
func SecretName(name string) bool {
	words := splitWords(name)
	joined := strings.Join(words, "")
	return slices.ContainsFunc(secretParts, func(part string) bool { return strings.Contains(joined, part) }) ||
		slices.ContainsFunc(words, func(word string) bool {
			return slices.Contains(secretWords, word) || strings.HasSuffix(word, "pass") || strings.HasSuffix(word, "pwd") ||
				strings.HasSuffix(word, "key")
		})
}

// splitWords returns the lower-case words of a name in snake, kebab, dotted or camel case.
func splitWords(name string) []string {
	var spaced strings.Builder
	var previous rune
	for _, r := range name {
		if !unicode.IsLetter(r) || unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		if unicode.IsLetter(r) {
			spaced.WriteRune(unicode.ToLower(r))
		}
		previous = r
	}
	return strings.Fields(spaced.String())
}

// Key is what a tenant's collectors share so that their digests compare. Empty, it gives no digests.
type Key []byte

// ID tells keys apart without giving them away.
func (k Key) ID() string { return k.Digest("", "rollcall digest key") }

// Digest is a keyed hash of a value. The name goes in too, so that equal values under different
// names do not show as equal.
func (k Key) Digest(name, value string) string {
	if len(k) == 0 {
		return ""
	}
	mac := hmac.New(sha256.New, k)
	mac.Write([]byte(name + "\x00" + value))
	return hex.EncodeToString(mac.Sum(nil)[:digestBytes])
}

// Setting returns what may leave of a named value: nothing, the value itself, or its digest.
func (k Key) Setting(name, value string) snapshot.Setting {
	setting := snapshot.Setting{Name: Text(name, maxName)}
	switch trimmed := strings.TrimSpace(value); {
	case SecretName(name):
		setting.Secret = true
	case len(trimmed) <= longestLiteral && harmlessValue.MatchString(trimmed):
		setting.Value = trimmed
	default:
		setting.Digest = k.Digest(name, value)
	}
	return setting
}
