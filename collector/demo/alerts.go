package demo

import (
	"time"

	"github.com/rollcall/rollcall/collector/alertmanager"
)

// alerts are what the cluster's Alertmanager would hold for its services' faults.
func (c cluster) alerts(now time.Time) *alertmanager.Reader {
	var firing []alertmanager.Alert
	for _, s := range c.Services {
		switch s.PodFault {
		case "oom":
			firing = append(firing, alertmanager.Alert{
				Labels:  map[string]string{"alertname": "HighErrorRate", "severity": "critical", "namespace": s.Namespace, "service": s.Name},
				Summary: "More than 5% of requests to " + s.Name + " have failed for 10 minutes.",
				Since:   now.Add(-time.Duration(s.Current.Age-12) * time.Minute),
			})
		case "exit":
			firing = append(firing, alertmanager.Alert{
				Labels:  map[string]string{"alertname": "KubeJobFailed", "severity": "warning", "namespace": s.Namespace, "cronjob": s.Name},
				Summary: "Job failed to complete.", Since: now.Add(-10 * time.Minute), Silenced: true,
			})
		}
	}
	return alertmanager.Fixed(firing...)
}
