package drift

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// Release is an image without its registry host, and without its digest if it has a tag: mirrors
// of one release get the same one. It does not validate, so that a mistyped image still compares.
func Release(image string) string {
	name, digest, pinned := strings.Cut(image, "@")
	if host, path, nested := strings.Cut(name, "/"); nested && (strings.ContainsAny(host, ".:") || host == "localhost") {
		name = path
	}
	name = strings.TrimPrefix(name, "library/")
	switch {
	case strings.Contains(name, ":"):
		return name
	case pinned:
		return name + "@" + digest
	}
	return name + ":latest"
}

// builds are the digests that an image of the template stands for, as far as they are known.
func builds(w *snapshot.Workload, image string) []string {
	// A runtime may report another digest for a pinned image, such as that of one architecture.
	if _, digest, pinned := strings.Cut(image, "@"); pinned {
		return []string{digest}
	}
	return w.RunningDigests[image]
}

const unknownBuild = "\x00\x00\x00"

// BuildPrint has a short hash of the running digests of each of a workload's images, in their order.
func BuildPrint(w *snapshot.Workload, images []string) string {
	var print strings.Builder
	for _, image := range images {
		if digests := builds(w, image); len(digests) > 0 {
			print.WriteString(shortHash(digests...))
		} else {
			print.WriteString(unknownBuild)
		}
	}
	return print.String()
}

// Images is what one instance runs, by release.
type Images []running

type running struct{ release, build string }

// ImagesOf pairs a template's images with their BuildPrint.
func ImagesOf(images []string, buildPrint string) Images {
	all := make(Images, len(images))
	for i, image := range images {
		all[i].release = Release(image)
		if end := (i + 1) * hashBytes; end <= len(buildPrint) && buildPrint[end-hashBytes:end] != unknownBuild {
			all[i].build = buildPrint[end-hashBytes : end]
		}
	}
	slices.SortFunc(all, func(a, b running) int {
		return cmp.Or(cmp.Compare(a.release, b.release), cmp.Compare(b.build, a.build))
	})
	return slices.CompactFunc(all, func(a, b running) bool { return a.release == b.release })
}

// CompareImages judges two or more instances. A digest counts only where it is known, since a
// workload with no pods still has its release.
func CompareImages(instances []Images) Verdict {
	verdict := Same
	var lead Images
	for _, images := range instances {
		switch {
		case len(images) == 0:
			verdict = Undecided
		case lead == nil:
			lead = slices.Clone(images)
		case len(images) != len(lead):
			return Differs
		}
		for i, image := range images {
			lead[i].build = cmp.Or(lead[i].build, image.build)
			if image.release != lead[i].release || image.build != "" && image.build != lead[i].build {
				return Differs
			}
		}
	}
	return verdict
}
