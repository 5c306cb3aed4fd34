package object

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
)

// Report is a Trivy Operator VulnerabilityReport.
type Report struct {
	Meta   `json:"metadata"`
	Report struct {
		UpdateTimestamp time.Time
		Registry        struct{ Server string }
		Artifact        struct{ Repository, Tag, Digest string }
		Summary         *struct{ CriticalCount, HighCount, MediumCount, LowCount, UnknownCount int }
	}
	// CVEs is nil unless ReadCVEs has found them.
	CVEs []string `json:"-"`
}

// maxCVEs is several times what a neglected image has. A longer list is left unknown, since a cut one would clear the image of the rest.
const maxCVEs = 5000

var findingID = regexp.MustCompile(`^[A-Za-z][\w.:-]{0,63}$`)

// ReadCVEs keeps the ids of the critical and high findings.
func (r *Report) ReadCVEs(raw []byte) {
	var whole struct {
		Report struct {
			Vulnerabilities []struct{ VulnerabilityID, Severity string }
		}
	}
	if json.Unmarshal(raw, &whole, typedOptions) != nil || r.Report.Summary == nil {
		return
	}
	ids := []string{}
	for _, finding := range whole.Report.Vulnerabilities {
		if severity := strings.ToUpper(finding.Severity); (severity == "CRITICAL" || severity == "HIGH") && findingID.MatchString(finding.VulnerabilityID) {
			ids = append(ids, finding.VulnerabilityID)
		}
	}
	slices.Sort(ids)
	if ids = slices.Compact(ids); len(ids) <= maxCVEs && (len(ids) > 0 || r.Report.Summary.CriticalCount+r.Report.Summary.HighCount == 0) {
		r.CVEs = slices.Clip(ids)
	}
}
