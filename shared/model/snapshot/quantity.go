package snapshot

import "strconv"

// FormatCPU writes millicores as Kubernetes does: 250m, or 2.
func FormatCPU(millicores int64) string {
	if millicores%1000 == 0 {
		return strconv.FormatInt(millicores/1000, 10)
	}
	return strconv.FormatInt(millicores, 10) + "m"
}

// FormatBytes writes an exact quantity in its shortest form: 512Mi, 1G, or 1234567.
func FormatBytes(bytes int64) string {
	shortest := strconv.FormatInt(bytes, 10)
	for _, unit := range []struct {
		size   int64
		suffix string
	}{{1 << 40, "Ti"}, {1 << 30, "Gi"}, {1 << 20, "Mi"}, {1 << 10, "Ki"}, {1e12, "T"}, {1e9, "G"}, {1e6, "M"}, {1e3, "k"}} {
		if text := strconv.FormatInt(bytes/unit.size, 10) + unit.suffix; bytes%unit.size == 0 && len(text) < len(shortest) {
			shortest = text
		}
	}
	return shortest
}
