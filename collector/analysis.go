package collector

import "github.com/rollcall/rollcall/collector/links"

// analyzeEdges works out what follows from several edges together. It runs before objects are judged.
func (s *survey) analyzeEdges() {
	s.findOpaquePolicies()
	links.Infer(s)
	for _, w := range s.workloads {
		s.describeNetwork(w)
		s.describeScaling(w)
	}
}
