package redact

import (
	"bytes"
	"regexp"
	"strings"
)

// shape is a syntax that holds a secret with no secret name before it. The pattern's one group is the secret.
type shape struct {
	// cues are lower-case strings of which a match holds one. The pattern is tried on the lines that have one,
	// or on the whole text if it starts with (?s).
	cues    []string
	pattern *regexp.Regexp
	// harmless, if set, may let a match stand.
	harmless func(match string) bool
}

func newShape(pattern string, cues ...string) shape {
	return shape{cues: cues, pattern: regexp.MustCompile(pattern)}
}

func (sh shape) unless(harmless func(match string) bool) shape {
	sh.harmless = harmless
	return sh
}

const (
	quotedValue = `\\"(?:[^"\\]|\\[^"])*(?:\\")?|"(?:[^"\\]|\\.)*"?|'[^']*'?`
	argument    = `(` + quotedValue + `|[^\s-]\S*)`
	// sameCommand runs over the other arguments of a command.
	sameCommand = `(?:[^\n|;]*? )?`
)

// credentialShapes find nothing but credentials.
var credentialShapes = []shape{
	newShape(`(?s)(-----BEGIN [A-Z ]*PRIVATE KEY.*?(?:-----END [A-Z ]*-----|$))`, "private key"),
	// A termination message is the end of a log, so a key may have lost its first line.
	newShape(`(?s)((?:[A-Za-z0-9+/=]{16,}(?:\s|\\n)+)*[A-Za-z0-9+/=]+(?:\s|\\n)+-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----)`, "private key"),
	newShape(`:\\?/\\?/([^\s/@"']*:[^\s"']*|[^\s/"']+)@`, "@").unless(holdsNoCredential),
	// A password with a space or a quote is what makes a URL unparsable, and so quoted in an error.
	newShape(`://([\w.-]*:[^\s/@\d][^/@\n]{0,63})@[\w.-]`, "@"),
	newShape(`\w:(\S+)@(?:tcp|unix)\(`, "@tcp(", "@unix("),
	newShape(`(?:^|[\s"'=]|\w//)[\w.-]+:([^\s/@"']{6,})@[\w.-]+(?::\d+|/)`, "@").unless(isAddress),
	newShape(`(?:hooks\.slack\.com/\w+|/api/webhooks|\.office\.com/webhook\w*|hooks\.zapier\.com/hooks|hc-ping\.com|events\.pagerduty\.com/integration)/([\w/@-]+)`,
		"hooks", "/webhook", "hc-ping", "pagerduty"),
	newShape(`\bBasic +([A-Za-z0-9+/]{14,}=+)`, "basic "),
	newShape(`(?i)\bbearer +([\w.~+/=-]{16,})`, "bearer "),
	newShape(`(eyJ[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]*)*)`, "eyj"),
	newShape(`(\d{8,12}:AA[\w-]{30,})`, ":aa"), // A Telegram bot's token.
	newShape(`(\$(?:2[abxy]|argon2\w+|apr1|pbkdf2[\w-]*|scrypt|[156y])\$[\w./+$=,]{20,})`, "$2", "$a", "$pb", "$sc", "$1$", "$5$", "$6$", "$y$"),
	newShape(`(?i)(?:jdbc:oracle:\w+:|\b(?:sqlplus|expdp|impdp) (?:-\w+ )*)[\w$#]+/("[^"]*"|[^\s@]+)`, "jdbc:oracle:", "sqlplus ", "pdp "),
	newShape(`(?i)\bidentified (?:with \w+ )?by (`+quotedValue+`)`, "identified "),
	newShape(`(?i)\b(?:user|role) \S+ identified by ([^\s"';]+)`, "identified "),
	newShape(`(?i)\b(?:value|argument) (`+quotedValue+`) (?:for|of|to) (?:(?:the|flag|field|key|option|parameter|property|variable) )*["']?[\w.-]+`, "value ", "argument ").unless(endsInNoSecretName),
	newShape(`(?i)(?:auth|credentials?|login|authenticate)(?:=|\w*)\((?:`+quotedValue+`), ?(`+quotedValue+`)\)`, "auth", "credential", "login"),
	newShape(`(?:PDO->__construct|mysqli?_connect|getConnection)\((?:(?:`+quotedValue+`), ?){2}(`+quotedValue+`)`, "pdo->", "_connect(", "getconnection("),
	newShape(`(?m)^[\w.*-]+:(?:5432|6432|\*):[\w*-]+:[\w*-]+:(\S+)$`, "432:", ":*:"), // A line of .pgpass.
	newShape(`(SCRAM-SHA-\d+\$\d+:\S+)`, "scram-sha"),
	newShape(`(?i)\b(?:setuser|user) \S+ (?:\S+ )*?on (?:\S+ )*?>(\S+)`, " >"), // A Redis ACL.
	newShape(`\b(?:zip|unzip) `+sameCommand+`-P `+argument, "zip "),
	newShape(`\bmc (?:alias set|config host add) \S+ \S+ \S+ `+argument, "mc "),
	newShape(`(?i)ConvertTo-SecureString (?:-String )?`+argument, "-securestring"),
	newShape(`\b(?:curl|etcdctl)\b[^\n|;]*? (?:-u|-U|--user|--proxy-user)[ =]?["']?[^\s:]+:([^\s"']+)`, "curl ", "etcdctl"),
	newShape(`\b(?:mysql|mariadb)[\w-]* `+sameCommand+`-p(`+quotedValue+`|[^\s"']+)`, "mysql", "mariadb"),
	newShape(`\b(?:sshpass|mongo(?:sh|dump|restore|export|import)?|cqlsh|login) `+sameCommand+`-p ?`+argument, "sshpass", "mongo", "cqlsh", "login "),
	newShape(`\b(?:redis|valkey|keydb)-cli `+sameCommand+`-a `+argument, "-cli "),
	newShape(`\b(?:sqlcmd|bcp|mosquitto_[ps]ub|ipmitool) `+sameCommand+`-P ?`+argument, "sqlcmd", "bcp ", "mosquitto_", "ipmitool"),
	newShape(`\b(?:smbclient|rpcclient|net) `+sameCommand+`-U ?[^\s%]+%(\S+)`, "client ", "net "),
	newShape(`\b(?:echo|printf) (?:-n )?`+argument+` *\|[^\n|]*(?:-stdin|chpasswd|login)`, "stdin", "chpasswd", "login"),
	newShape(`\bldap[a-z]+ `+sameCommand+`-w ?`+argument, "ldap"),
	newShape(`\b(?:htpasswd -\w*b\w* (?:\S*[/.]\S* )?|rabbitmqctl (?:add_user|change_password|authenticate_user) )\S+ `+argument, "htpasswd", "rabbitmqctl"),
}

// quotationShapes find where a controller quotes values that the allow-list keeps in, secret or not.
var quotationShapes = []shape{
	// Go's HTTP client quotes the address that failed, and so the kubelet quotes a probe's query.
	newShape(`\b(?:Get|Head|Post|Put) \\?"https?://[^\s"?]+\?([^\s"\\]+)`, `"http`),
	// Argo CD quotes its Helm command line, parameters and all, when rendering fails.
	newShape(`--(?:set(?:-\w+)?|from-literal)[ =][^\s=]+=(`+quotedValue+`|\S+)`, "--set", "--from-literal"),
	// The kubelet quotes the command of a probe that timed out, and of a hook that failed.
	newShape(`(?s)\bcommand ["'](.*?)["'] (?:timed out|exited with)`, "command "),
	newShape(`(?s)lifecycle hook \(\[(.*?)(?:\]\) for |$)`, "lifecycle hook"),
	// A rejected patch is quoted whole, with its env literals.
	newShape(`(?i)"value\\?":\s*(`+quotedValue+`)`, `value"`, `value\"`),
	newShape(`(?s)"(?:data|stringData|binaryData)\\?":\s*\{((?:`+quotedValue+`|[^}"'])+)`, `data"`, `data\"`),
	// The API server and Helm print what they refuse as Go values.
	newShape(`Name:\\?"[^"]*", Value:(`+quotedValue+`)`, "value:"),
	newShape(`map\[name:\S+ value:([^\]]+)`, " value:"),
}

func findShapes(s string, shapes []shape) []span {
	var spans []span
	lower := []byte(s)
	for i, c := range lower {
		if isUpper(c) {
			lower[i] = c | 0x20
		}
	}
	for _, sh := range shapes {
		for _, cue := range sh.cues {
			for from := 0; ; {
				i := bytes.Index(lower[from:], []byte(cue))
				if i < 0 {
					break
				}
				around := span{0, len(s)}
				if !strings.HasPrefix(sh.pattern.String(), "(?s)") {
					inLine := func(c byte) bool { return c != '\n' }
					around = span{runStart(s, from+i, inLine), runEnd(s, from+i, inLine)}
				}
				spans, from = sh.find(spans, s[around.start:around.end], around.start), around.end
			}
		}
	}
	return spans
}

func (sh shape) find(spans []span, s string, offset int) []span {
	for _, at := range sh.pattern.FindAllStringSubmatchIndex(s, -1) {
		if !isPlaceholder(s[at[2]:at[3]]) && (sh.harmless == nil || !sh.harmless(s[at[0]:at[1]])) {
			spans = append(spans, span{offset + at[2], offset + at[3]})
		}
	}
	return spans
}

var hostPortAndPath = regexp.MustCompile(`^://[\w.-]+:\d+/[\w./:-]*@$`)

// holdsNoCredential passes git's fixed user, and an image digest after a host and port.
func holdsNoCredential(match string) bool {
	return match == "://git@" || hostPortAndPath.MatchString(match)
}

func endsInNoSecretName(match string) bool {
	name := match[runStart(match, len(match), isNameByte):]
	return gradeName(name) <= ambiguous || describesSecret(name)
}

// isAddress passes what only looks like user:password@host: an image's tag and digest, or a mail address.
func isAddress(match string) bool {
	return strings.Contains(match, "@sha") || strings.Contains(match, "mailto:") || strings.Contains(match, ":@")
}
