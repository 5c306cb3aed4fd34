package ledger

type cacheKind uint8

const (
	cachedHeads cacheKind = iota
	cachedView
	cachedPart
	cachedRecords
	cachedManifest
)

// cacheKey always has a partition key in it, which starts with the tenant's id.
type cacheKey struct {
	kind      cacheKind
	partition string
	name      string
	variant   string
	epoch     int64
}
