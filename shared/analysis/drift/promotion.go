package drift

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// Tags are the tags of an instance's images, by their names without a registry.
type Tags map[string]string

// TagsOf reads a template's images.
func TagsOf(images []string) Tags {
	tags := Tags{}
	for _, image := range images {
		name, tag, _ := strings.Cut(Release(image), ":")
		// An image that is named by its digest alone has no tag.
		if name, pinned := strings.CutSuffix(name, "@sha256"); pinned {
			tags[name] = ""
		} else {
			tags[name] = tag
		}
	}
	return tags
}

// Ahead reports whether t has a newer version of an image than other has, and an older one of none.
// That is not known if the tags have no order, as with latest or a commit's hash.
func (t Tags) Ahead(other Tags) (ahead, known bool) {
	behind := false
	for name, tag := range t {
		otherTag, shared := other[name]
		order, ordered := compareTags(tag, otherTag)
		if shared && !ordered && tag != otherTag {
			return false, false
		}
		ahead, behind, known = ahead || order > 0, behind || order < 0, known || ordered
	}
	return ahead && !behind, known
}

// orderedSuffix is a pre-release or a build number. Any other, such as -alpine or a commit's hash, says nothing of age.
var orderedSuffix = regexp.MustCompile(`(?i)^(|(alpha|beta|rc|pre|r)[.-]?[0-9.]*|[0-9]{1,6}|snapshot)$`)

var number = regexp.MustCompile(`[0-9]+`)

func compareTags(a, b string) (order int, ordered bool) {
	first, errA := semver.NewVersion(a)
	second, errB := semver.NewVersion(b)
	// A lone number, which a commit's hash can be, has no place among dotted versions.
	if errA != nil || errB != nil || strings.Contains(a, ".") != strings.Contains(b, ".") {
		return 0, false
	}
	release := func(v *semver.Version) *semver.Version { return semver.New(v.Major(), v.Minor(), v.Patch(), "", "") }
	if order = release(first).Compare(release(second)); order != 0 || first.Prerelease() == second.Prerelease() {
		return order, true
	}
	if !orderedSuffix.MatchString(first.Prerelease()) || !orderedSuffix.MatchString(second.Prerelease()) {
		return 0, false
	}
	// Semantic versioning reads rc10 as text, and so puts it before rc9.
	padded := func(v *semver.Version) *semver.Version {
		return semver.New(0, 0, 0, number.ReplaceAllStringFunc(v.Prerelease(), func(digits string) string { return fmt.Sprintf("%012s", digits) }), "")
	}
	return padded(first).Compare(padded(second)), true
}
