package collector

// analyzeEdges works out what follows from several edges together. It runs before objects are judged.
func (s *survey) analyzeEdges() {
	s.findOpaquePolicies()
	for _, w := range s.workloads {
		s.describeNetwork(w)
		s.describeScaling(w)
	}
}
