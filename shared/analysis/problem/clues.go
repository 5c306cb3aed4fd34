package problem

import "strings"

// clues are what an instance's message and image say of causes outside the cluster.
type clues struct {
	registry, endpoint       cause
	hasRegistry, hasEndpoint bool
	// refused is true if the registry was out of reach.
	refused bool
}

// ReadMessage does the slowest part of Find for one instance. A caller who keeps instances, and changes them no more, does it once.
func (i *Instance) ReadMessage() {
	if i.clues != nil || !i.Failing {
		return
	}
	i.clues = new(clues)
	if i.clues.registry, i.clues.hasRegistry = registryOf(i); i.clues.hasRegistry {
		i.clues.refused = unreachable.MatchString(strings.ReplaceAll(i.Message, i.Image, ""))
	}
	i.clues.endpoint, i.clues.hasEndpoint = endpointOf(i)
}

func sameRegistry(i *Instance) (cause, bool) { return i.clues.registry, i.clues.hasRegistry }

func sameEndpoint(i *Instance) (cause, bool) { return i.clues.endpoint, i.clues.hasEndpoint }
