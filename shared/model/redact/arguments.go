package redact

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// longFlag is the only part of a command line that counts as a name. A short flag does not,
// because its value may be joined to it, as in -phunter2.
var longFlag = regexp.MustCompile(`^--[a-z][a-z0-9._-]{0,62}$`)

// Arguments returns what may leave of a command line. A long flag is a setting under its own
// name. Anything else is named by its place among the others, and leaves at most as a digest.
func (k Key) Arguments(args []string) []snapshot.Setting {
	var settings []snapshot.Setting
	seen := map[string]int{}
	for i := 0; i < len(args); i++ {
		name, value, joined := strings.Cut(args[i], "=")
		secret := SecretName(name)
		takesNext := !joined && strings.HasPrefix(name, "-") && i+1 < len(args) && (secret || !strings.HasPrefix(args[i+1], "-"))
		var setting snapshot.Setting
		switch isFlag := longFlag.MatchString(name); {
		case isFlag && takesNext:
			setting = k.Setting(name, args[i+1])
		case isFlag && joined:
			setting = k.Setting(name, value)
		case isFlag:
			setting = k.Setting(name, "true")
		case SecretName(args[i]):
			setting = snapshot.Setting{Name: "arg", Secret: true}
		case takesNext:
			setting = snapshot.Setting{Name: "arg", Digest: k.Digest(name, args[i+1])}
		default:
			setting = snapshot.Setting{Name: "arg", Digest: k.Digest("", args[i])}
		}
		if takesNext {
			i++
		}
		if seen[setting.Name]++; seen[setting.Name] > 1 || setting.Name == "arg" {
			setting.Name += "#" + strconv.Itoa(seen[setting.Name])
		}
		settings = append(settings, setting)
	}
	return settings
}
