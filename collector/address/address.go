// Package address finds what may be the address of a Service in a setting's value, and reads what
// cluster DNS does with such a name. What it finds stays in the collector until a Service answers to it.
package address

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/model/redact"
)

// Address is a name that resolves within a cluster, if a Service has it.
type Address struct {
	// Namespace is empty for the caller's own. Name may be a Service's IP address.
	Name, Namespace string
	// Port is empty where the value gives none.
	Port string
	// Certain is true for a name under .svc, which can be nothing but a Service's.
	Certain bool
}

const (
	// MaxPerValue is how many addresses one value gives, and MaxValueBytes how much of it is read.
	MaxPerValue   = 100
	MaxValueBytes = 256 << 10
)

var (
	credentials = regexp.MustCompile(`//[^/\s"']*@|[^\s/"'=,]+:[^\s"']*@`)
	// host is a name and its port, with what stands before it.
	host = regexp.MustCompile(`(?i)(//|^|[\s"'=,;(\[])([a-z0-9][a-z0-9.-]*)(?::(\d{1,5})\b)?`)
	// assignment is the start of a file's line that names a value.
	assignment = regexp.MustCompile(`^[\s{,-]*["']?([\w.-]+)["']?\s*[:=]\s*(?:[^/\d]|\d+\.|$)`)
	hostName   = regexp.MustCompile(`(?i)(host(name)?|addr(ess)?(es)?|server|endpoint|url|uri|broker|upstream|backend|service|svc|node)s?$`)
	ipAddress  = regexp.MustCompile(`^\d+\.\d+\.\d+\.\d+$`)
	// notCalled are the settings that list addresses for another purpose than to call them.
	notCalled = regexp.MustCompile(`(?i)no_?proxy|allow|cors|origin|issuer|audience|advertise|dns_?names|server_?name`)
)

// Find lists the addresses in the value of a variable or a ConfigMap's key. It gives none from under a secret name.
func Find(name, value string) []Address {
	if value == "" || !strings.ContainsAny(value, ":.=") && !hostName.MatchString(name) || redact.SecretName(name) || notCalled.MatchString(name) {
		return nil
	}
	var found []Address
	// closed is the indentation of a line with a secret name, all under which is passed over too.
	closed := -1
	for line := range strings.Lines(value[:min(len(value), MaxValueBytes)]) {
		text := strings.TrimSpace(line)
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		if text == "" || text[0] == '#' || closed >= 0 && indent > closed {
			continue
		}
		key := name
		if match := assignment.FindStringSubmatch(text); match != nil {
			key = match[1]
		}
		if closed = -1; redact.SecretName(key) || notCalled.MatchString(key) {
			closed = indent
		} else if found = inLine(found, key, text); len(found) >= MaxPerValue {
			return found[:MaxPerValue]
		}
	}
	return found
}

// InArguments is Find for a command line, where a flag names the value that follows it.
func InArguments(arguments []string) []Address {
	var found []Address
	name := ""
	for _, argument := range arguments {
		value, isFlag := argument, strings.HasPrefix(argument, "-")
		if isFlag {
			name, value, _ = strings.Cut(argument, "=")
		}
		if found = append(found, Find(name, value)...); value != "" {
			name = ""
		}
	}
	return found
}

func inLine(found []Address, key, line string) []Address {
	if strings.Contains(line, "@") {
		line = credentials.ReplaceAllString(line, "//")
	}
	for _, at := range host.FindAllStringSubmatchIndex(line, -1) {
		name, rest := strings.ToLower(strings.TrimSuffix(line[at[4]:at[5]], ".")), line[at[1]:]
		inURL, port := line[at[2]:at[3]] == "//", ""
		if at[6] >= 0 {
			port = line[at[6]:at[7]]
		}
		// A bare word counts only as the last of a setting that is named for a host.
		named := hostName.MatchString(key) && strings.Trim(rest, `"',; `) == ""
		if !inURL && port == "" && !named && !strings.Contains(name, ".svc") || strings.IndexAny(rest, "_$(") == 0 || underSecretName(line[:at[4]]) {
			continue
		}
		// A part of the value would keep all of it in memory.
		if a, valid := parse(strings.Clone(name), strings.Clone(port)); valid && !slices.Contains(found, a) {
			found = append(found, a)
		}
	}
	return found
}

// underSecretName reports whether the text ends in a secret name and its sign, as in `…;password=`.
func underSecretName(before string) bool {
	before = strings.TrimSuffix(strings.TrimRight(before, "/"), ":")
	if !strings.ContainsAny(before, "=:-") {
		return false
	}
	words := strings.FieldsFunc(before, func(r rune) bool { return strings.ContainsRune(" \t\"'=:,;&?{", r) })
	// The last word may be a URL's scheme.
	return slices.ContainsFunc(words[max(0, len(words)-2):], redact.SecretName)
}

// parse reads service, service.namespace, and [pod.]service.namespace.svc with any domain.
func parse(name, port string) (Address, bool) {
	labels := strings.Split(name, ".")
	switch svc := slices.Index(labels, "svc"); {
	case slices.Contains(labels, "") || name == "localhost":
	case svc >= 2 && (svc == len(labels)-1 || strings.HasSuffix(name, ".svc.cluster.local")):
		return Address{Name: labels[svc-2], Namespace: labels[svc-1], Port: port, Certain: true}, true
	case svc >= 2 && labels[svc+1] != "clusterset": // the cluster's domain may be any, and so may another's
		return Address{Name: labels[svc-2], Namespace: labels[svc-1], Port: port}, true
	case len(labels) == 1, ipAddress.MatchString(name):
		return Address{Name: name, Port: port}, true
	case len(labels) == 2:
		return Address{Name: labels[0], Namespace: labels[1], Port: port}, true
	}
	return Address{}, false
}
