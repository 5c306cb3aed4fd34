package collector

import (
	"slices"
	"sync"

	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/shared/model/redact"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// knownSecrets gathers the secret values of all objects. Doing so for each snapshot, and not as
// objects arrive, makes their order irrelevant.
func (s *survey) knownSecrets(connected []snapshot.Connected) *redact.Known {
	names := sync.OnceValue(func() map[string]bool { return s.publicNames(connected) })
	known := redact.NewKnown(func(value string) bool { return names()[value] })
	known.Add(s.echoed...)
	for _, objects := range s.objects {
		for _, obj := range objects {
			known.Add(obj.Metadata().Secrets...)
		}
	}
	return known
}

// publicNames are what leaves anyway. Values such as Helm's existingSecret hold them, and a
// message that something is missing is useless without its name.
func (s *survey) publicNames(connected []snapshot.Connected) map[string]bool {
	names := map[string]bool{}
	for kind, objects := range s.objects {
		if kind == kinds.Event {
			continue
		}
		names[kind.Kind] = true
		for n := range objects {
			names[n.namespace], names[n.name] = true, true
		}
	}
	for _, c := range connected {
		names[c.Name] = true
		for _, key := range slices.Concat(c.Keys, c.MissingKeys) {
			names[key] = true
		}
	}
	return names
}
