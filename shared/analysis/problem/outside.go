package problem

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/distribution/reference"

	"github.com/rollcall/rollcall/shared/model/reasons"
)

var (
	// noSuchImage is a registry's answer about one image, and unreachable a failure of the registry itself.
	noSuchImage = regexp.MustCompile(`(?i)not ?found|manifest unknown|does not exist|no match for platform|invalid reference`)
	unreachable = regexp.MustCompile(`(?i)time(d )?out|deadline exceeded|connection (refused|reset)|no such host|no route to host|unreachable|x509|tls[: ]|\bEOF\b|` +
		`too ?many ?requests|rate limit|unauthorized|forbidden|unavailable|bad gateway|internal server error|\b(40[13]|429|50[0-4])\b`)
)

// manyImages is how many must fail at one registry for it to be blamed, where no message says why.
const manyImages = 5

func registryOf(i *Instance) (cause, bool) {
	if !reasons.Of(i.Reason).ExplainedBy(reasons.Registry) || noSuchImage.MatchString(i.Message) {
		return cause{}, false
	}
	named, err := reference.ParseNormalizedNamed(i.Image)
	if err != nil {
		return cause{}, false
	}
	return cause{sort: Registry, subject: "registry/" + reference.Domain(named), class: reasons.ImagePull}, true
}

// severalImages clears a registry where a few mistyped tags would look the same.
func severalImages(suspects map[cause][]*Instance) {
	maps.DeleteFunc(suspects, func(_ cause, failing []*Instance) bool {
		images, refused := map[string]bool{}, map[string]bool{}
		for _, i := range failing {
			if images[i.Image] = true; i.clues.refused {
				refused[i.Image] = true
			}
		}
		return len(refused) < 2 && len(images) < manyImages
	})
}

var (
	cannotConnect = regexp.MustCompile(`(?i)connect|dial |time(d )?out|unreachable|no route|no such host|ECONN|ENOTFOUND|could not translate|unknownhost|unavailable`)
	// addresses are the ways in which programs name what they tried to reach, the most exact first.
	addresses = []*regexp.Regexp{
		regexp.MustCompile(`(?i)(?:lookup|ENOTFOUND|host name|UnknownHostException:) "?([a-z0-9][\w.-]*[a-z0-9])()`),
		regexp.MustCompile(`(?i)(?:server at|host=|server on) ?["']?([a-z0-9][\w.-]*[a-z0-9])["']?(?: \([\d.]+\))?,? port[ =](\d+)`),
		regexp.MustCompile(`(?i)(?:^|[\s/@("'=])([a-z][\w.-]*[a-z0-9]|\d+\.\d+\.\d+\.\d+):(\d{2,5})\b`),
	}
	sourceFile = regexp.MustCompile(`\.(go|java|py|rb|js|ts|rs|kt|scala|cs|c|cc|cpp|php|ex|exs)$`)
)

// addressIn finds what a crash says it could not reach. A pod's own address is nothing shared.
func addressIn(message string) (host, address string) {
	if !cannotConnect.MatchString(message) {
		return "", ""
	}
	for _, pattern := range addresses {
		for _, match := range pattern.FindAllStringSubmatch(message, -1) {
			host := strings.ToLower(match[1])
			if !slices.Contains([]string{"localhost", "0.0.0.0"}, host) && !strings.HasPrefix(host, "127.") && !sourceFile.MatchString(host) {
				return host, strings.TrimSuffix(host+":"+match[2], ":")
			}
		}
	}
	return "", ""
}

func endpointOf(i *Instance) (cause, bool) {
	if !reasons.Of(i.Reason).ExplainedBy(reasons.Dependency) || strings.Contains(i.Reason, "Probe") {
		return cause{}, false
	}
	// What follows a probe's name is the kubelet's attempt to reach the pod.
	message, _, _ := strings.Cut(i.Message, "probe failed")
	host, address := addressIn(message)
	c := cause{sort: Endpoint, subject: "endpoint/" + address}
	switch {
	case !strings.Contains(host, "."):
		c.where = i.Cluster + "/" + i.Namespace
	case strings.Contains(host+".", ".svc."):
		c.where = i.Cluster
	}
	return c, address != ""
}
