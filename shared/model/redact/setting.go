package redact

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strings"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

const (
	maxName        = 253
	digestBytes    = 12
	longestLiteral = 12
)

var harmlessValue = regexp.MustCompile(`^(?i:true|false|yes|no|on|off|enabled|disabled` +
	`|trace|debug|info|notice|warn|warning|error|critical|fatal|panic` +
	`|-?\d{1,5}(?:\.\d{1,3})?|(?:\d{1,5}(?:\.\d{1,3})?(?:ns|us|ms|s|m|h|d))+)$`)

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

// Label is Text for a label's value, which is masked whole under a name such as db-password.
func Label(name, value string, limit int) string {
	if isSecretLabel(name, value) {
		return Mask
	}
	return truncate(NewGate(nil).text(value), limit)
}

func isSecretLabel(name, value string) bool {
	return SecretName(name) && !isSwitch(value) && (!describesSecret(name) || looksGenerated(value))
}
