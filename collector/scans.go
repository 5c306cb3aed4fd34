package collector

import (
	"slices"
	"strings"

	"github.com/distribution/reference"

	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/collector/object"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// scans gives each image that a workload runs its namespace's newest report.
func (s *survey) scans() []snapshot.Scan {
	reports := s.reportsByImage()
	if len(reports) == 0 {
		return nil
	}
	var records []snapshot.Scan
	for _, w := range s.workloads {
		images := slices.Clone(w.Record.OtherImages)
		for _, container := range w.Template.Containers {
			images = append(images, container.Image)
		}
		for _, image := range images {
			found := reports[name{w.Record.Namespace, canonicalImage(image)}]
			if found == nil {
				continue
			}
			report, counts := found.Report, found.Report.Summary
			records = append(records, snapshot.Scan{
				Place: w.Record.Place, Image: image, Digest: report.Artifact.Digest, ScannedAt: report.UpdateTimestamp, CVEs: found.CVEs,
				Critical: counts.CriticalCount, High: counts.HighCount, Medium: counts.MediumCount, Low: counts.LowCount, Unknown: counts.UnknownCount,
			})
		}
	}
	return records
}

// reportsByImage leaves out a report with no summary, which would read as clean.
func (s *survey) reportsByImage() map[name]*object.Report {
	reports := map[name]*object.Report{}
	for _, r := range all[*object.Report](s, kinds.VulnerabilityReport) {
		if r.Malformed != "" || r.Report.Summary == nil {
			continue
		}
		artifact := r.Report.Artifact
		repository := strings.TrimPrefix(r.Report.Registry.Server+"/"+artifact.Repository, "/")
		for _, image := range []string{repository + ":" + artifact.Tag, repository + "@" + artifact.Digest} {
			at := name{r.Namespace, canonicalImage(image)}
			if held := reports[at]; held == nil || r.Report.UpdateTimestamp.After(held.Report.UpdateTimestamp) {
				reports[at] = r
			}
		}
	}
	return reports
}

// canonicalImage spells an image in full, by its digest if it has one and else by its tag.
func canonicalImage(image string) string {
	named, err := reference.ParseDockerRef(image)
	if err != nil {
		return image
	}
	return named.String()
}
