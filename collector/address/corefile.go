package address

import (
	"regexp"
	"slices"
	"strings"
)

// Corefile is what CoreDNS's configuration says of the names of Services.
type Corefile struct {
	// zones says of each server block's zone whether the kubernetes plugin answers in it.
	zones map[string]bool
	// overridden are the zones and names under .svc that a plugin answers for in that plugin's place.
	overridden []string
}

const clusterDomain = ".svc.cluster.local"

var (
	overriding  = []string{"template", "rewrite", "hosts", "acl", "file"}
	serviceZone = regexp.MustCompile(`(?:[a-z0-9-]+\.)*svc\.cluster\.local`)
)

// ParseCorefile reads one or more Corefiles.
func ParseCorefile(text string) *Corefile {
	c := &Corefile{zones: map[string]bool{}}
	var zones []string
	depth, plugin := 0, ""
	for line := range strings.Lines(strings.ToLower(text)) {
		line, _, _ = strings.Cut(line, "#")
		words := strings.Fields(strings.NewReplacer("{", " ", "}", " ", `\.`, ".").Replace(line))
		switch {
		case len(words) == 0:
		case depth == 0 && words[0] != "import" && !strings.HasPrefix(words[0], "("):
			zones = nil
			for _, zone := range words {
				zone, _, _ = strings.Cut(strings.TrimPrefix(zone, "dns://"), ":")
				zones = append(zones, strings.Trim(zone, ".,"))
				c.zones[zones[len(zones)-1]] = false
			}
		case depth == 1 && words[0] == "kubernetes":
			for _, zone := range zones {
				c.zones[zone] = true
			}
			fallthrough
		case depth == 1:
			plugin = words[0]
		}
		// A rewrite's last word is where names are sent to, not one that is taken over.
		if plugin == "rewrite" && depth == 1 && len(words) > 0 {
			words = words[:len(words)-1]
		}
		if depth > 0 && slices.Contains(overriding, plugin) {
			c.overridden = append(c.overridden, serviceZone.FindAllString(strings.Join(words, " "), -1)...)
		}
		depth = max(0, depth+strings.Count(line, "{")-strings.Count(line, "}"))
	}
	return c
}

// Diverts reports whether a Service's name is answered by anything but the cluster's own records.
func (c *Corefile) Diverts(name, namespace string) bool {
	full := "." + name + "." + namespace + clusterDomain
	within := func(zone string) bool { return zone == "" || strings.HasSuffix(full, "."+zone) }
	longest, served := -1, true
	for zone, byKubernetes := range c.zones {
		if within(zone) && len(zone) > longest {
			longest, served = len(zone), byKubernetes
		}
	}
	return !served || slices.ContainsFunc(c.overridden, within)
}
