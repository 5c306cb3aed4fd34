package collector

import (
	"cmp"
	"strconv"

	"github.com/rollcall/rollcall/collector/object"
)

// noteRemovedAPIs records the objects of the revision that Helm would upgrade from, and gives their first removal.
func (s *survey) noteRemovedAPIs(current *object.Release) string {
	first := 0
	for _, removed := range current.Removed {
		ref := s.Resolve(removed.Ref, cmp.Or(removed.Namespace, current.Namespace))
		s.removedInHelm[ref], first = removed.RemovedIn, object.Earliest(first, removed.RemovedIn)
	}
	return kubernetesVersion(first)
}

// removedIn needs the Helm releases to have been read.
func (s *survey) removedIn(meta *object.Meta) string {
	return kubernetesVersion(object.Earliest(meta.RemovedIn, s.removedInHelm[meta.Ref()]))
}

func kubernetesVersion(minor int) string {
	if minor == 0 {
		return ""
	}
	return "1." + strconv.Itoa(minor)
}
