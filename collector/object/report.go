package object

import "time"

// Report is a Trivy Operator VulnerabilityReport, without its list of vulnerabilities.
type Report struct {
	Meta   `json:"metadata"`
	Report struct {
		UpdateTimestamp time.Time
		Registry        struct{ Server string }
		Artifact        struct{ Repository, Tag, Digest string }
		Summary         *struct{ CriticalCount, HighCount, MediumCount, LowCount, UnknownCount int }
	}
}
