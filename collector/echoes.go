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
	// Only their names are held, so that the records can go once they are packed.
	var listed []string
	for _, c := range connected {
		listed = append(append(append(listed, c.Name), c.Keys...), c.MissingKeys...)
	}
	listed = slices.Clone(set(listed))
	names := sync.OnceValue(func() map[string]bool { return s.publicNames(listed) })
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
func (s *survey) publicNames(listed []string) map[string]bool {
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
	for _, name := range listed {
		names[name] = true
	}
	return names
}
