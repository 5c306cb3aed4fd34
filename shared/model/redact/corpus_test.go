package redact

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"html"
	"math/rand/v2"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"
)

const (
	digits  = "0123456789"
	small   = "abcdefghijklmnopqrstuvwxyz"
	capital = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

var (
	alphabets = map[string]string{
		"digits": digits, "hex": digits + "abcdef", "lower": digits + small, "upper": digits + capital, "letters": small + capital,
		"mixed": digits + small + capital, "base64": digits + small + capital + "+/", "urlsafe": digits + small + capital + "-_",
	}
	encodings = map[string]func(string) string{
		"base64": func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) },
		"hex":    func(s string) string { return hex.EncodeToString([]byte(s)) },
		"json":   func(s string) string { quoted, _ := json.Marshal(s); return string(quoted[1 : len(quoted)-1]) },
		"url":    url.QueryEscape, "html": html.EscapeString,
	}
	generated = regexp.MustCompile(`\{(digits|hex|lower|upper|letters|mixed|base64|urlsafe|json|url|html) ([^}]+)\}`)
	planted   = regexp.MustCompile(`(?s)«(.*?)»`)
)

// corpus returns the lines of a file, with their random parts filled in.
func corpus(t *testing.T, name string, seed uint64) []string {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(seed, 0))
	var lines []string
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		line = generated.ReplaceAllStringFunc(line, func(call string) string {
			parts := generated.FindStringSubmatch(call)
			length, err := strconv.Atoi(parts[2])
			if err != nil {
				return encodings[parts[1]](parts[2])
			}
			value, alphabet := make([]byte, length), alphabets[parts[1]]
			for i := range value {
				value[i] = alphabet[random.IntN(len(alphabet))]
			}
			return string(value)
		})
		lines = append(lines, strings.NewReplacer("⏎", "\n", "␛", "\x1b").Replace(line))
	}
	return lines
}

// shows reports whether six bytes in a row of the secret can be read, other than by chance.
func shows(masked, secret, around string) bool {
	for i := 0; i+6 <= len(secret); i++ {
		if piece := secret[i : i+6]; strings.Contains(masked, piece) && !strings.Contains(around, piece) {
			return true
		}
	}
	return false
}

func TestFewSecretsGetOut(t *testing.T) {
	const seeds = 10
	for _, file := range []string{"secrets.txt", "secrets-2.txt", "secrets-3.txt", "secrets-4.txt", "secrets-5.txt", "secrets-6.txt"} {
		total, out, section := 0, 0, ""
		for seed := range uint64(seeds) {
			for _, line := range corpus(t, file, seed) {
				if strings.HasPrefix(line, "[") && !strings.Contains(line, "«") {
					section = line
					continue
				}
				known := NewKnown(func(string) bool { return false })
				if held, message, isKnown := strings.Cut(line, " ⇒ "); isKnown {
					known.Add(Fingerprints([]string{held})...)
					line = message
				}
				// A message is masked when it is decoded, and again at the gate.
				masked := NewGate(known).Message(Text(planted.ReplaceAllString(line, "$1"), 600))
				for _, secret := range planted.FindAllStringSubmatch(line, -1) {
					if total++; !shows(masked, secret[1], planted.ReplaceAllString(line, " ")) {
						continue
					}
					if out++; section == "[named]" || section == "[known]" {
						t.Fatalf("%s %s: %q", file, section, masked)
					} else if seed == 0 {
						t.Logf("%s %s: %q", file, section, masked)
					}
				}
			}
		}
		t.Logf("%s: %.1f of %d secrets get out", file, float64(out)/seeds, total/seeds)
		if total == 0 || out*100 > total*5 {
			t.Errorf("%s: more than 5%% get out", file)
		}
	}
}

func TestOrdinaryMessagesStayReadable(t *testing.T) {
	for _, file := range []string{"messages.txt", "messages-2.txt", "messages-3.txt", "messages-4.txt"} {
		messages := corpus(t, file, 0)
		t.Logf("%s: %d messages", file, len(messages))
		for _, message := range messages {
			if got := Text(message, 600); got != message {
				t.Errorf("%q\nbecame %q", message, got)
			}
		}
	}
}

func TestMaskingTwiceChangesNothing(t *testing.T) {
	for _, line := range corpus(t, "secrets.txt", 0) {
		once := Text(planted.ReplaceAllString(line, "$1"), 600)
		if twice := Text(once, 600); twice != once {
			t.Errorf("%q became %q", once, twice)
		}
	}
}

func TestAMessageMayBeCutAnywhere(t *testing.T) {
	known := NewKnown(func(string) bool { return false })
	known.Add(Fingerprints([]string{"tangerine42"})...)
	for _, line := range corpus(t, "secrets.txt", 0) {
		line = planted.ReplaceAllString(line, "$1")
		for i := range len(line) {
			for _, part := range []string{line[:i], line[i:]} {
				Fingerprints([]string{part})
				if got := NewGate(known).Message(part); !utf8.ValidString(got) {
					t.Errorf("%q became %q", part, got)
				}
			}
		}
	}
}

func FuzzMessage(f *testing.F) {
	f.Add(`password: \"a\\" --token [' %41 &amp; aHVudGVyMg== hunter2…`)
	known := NewKnown(func(string) bool { return false })
	known.Add(Fingerprints([]string{"hunter2-and-more"})...)
	f.Fuzz(func(t *testing.T, s string) {
		Fingerprints([]string{s})
		if got := NewGate(known).Message(s + " hunter2-and-more"); strings.Contains(got, "hunter2-and-more") {
			t.Errorf("%q", got)
		}
	})
}
