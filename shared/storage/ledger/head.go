// Package ledger lays a source's records out in the store, and reads them back a whole generation at a time.
//
// A source has one small head that points at parts. A part holds index rows, records or both. A write
// adds parts and then moves the head on condition that nobody else has. docs/storage.md gives the layout
// and its reasons.
package ledger

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/storage/codec"
	"github.com/rollcall/rollcall/shared/storage/store"
)

// Format is the version of the stored layout.
const Format = codec.Format

// maxHeadBytes keeps a head with its key and attributes within one DynamoDB write unit.
const maxHeadBytes = 850

// head is the one item of a source that is changed in place.
type head struct {
	// version is the item's. Every write raises it by at least one. It starts from the clock,
	// so that it also tells a source from an earlier one of the same name.
	version int64

	Generation int64 `json:"generation,omitempty"`
	// Changed is the version at which anything but the times last changed.
	Changed    int64     `json:"changed"`
	ObservedAt time.Time `json:"observed_at,omitzero"`
	HeardAt    time.Time `json:"heard_at,omitzero"`
	// StoredAt is when the head was written, and PastStart the earliest such time whose parts are kept.
	StoredAt  time.Time `json:"stored_at,omitzero"`
	PastStart time.Time `json:"past_start,omitzero"`
	// HistoryStart and RefusedAt are what Source gives under those names.
	HistoryStart time.Time `json:"history_start,omitzero"`
	RefusedAt    time.Time `json:"refused_at,omitzero"`
	// About is nil when it is too large for the head. AboutPart then has it as its only record.
	About     *snapshot.About `json:"about,omitempty"`
	AboutPart partRef         `json:"about_part,omitempty"`
	// Columns is a digest of the index's column names.
	Columns string `json:"columns,omitempty"`

	Epoch epoch `json:"epoch,omitzero"`
	// Spare is the epoch before, in format 1.
	Spare  epoch                        `json:"spare,omitzero"`
	Tables map[snapshot.Table]tableHead `json:"tables,omitempty"`
	// Manifest is empty while it would list nothing. Sealed has the newest date in each table's segments.
	Manifest partRef                  `json:"manifest,omitempty"`
	Sealed   map[snapshot.Table]int64 `json:"sealed,omitempty"`
	// Slots counts the slots that this epoch has taken, by role.
	Slots map[string]int `json:"slots,omitempty"`
	// Writes and WrittenBytes count what was added since the epoch's first write.
	Writes       int `json:"writes,omitempty"`
	WrittenBytes int `json:"written_bytes,omitempty"`
}

// storedAt and pastStart make up for what format 1 did not store.
func (h *head) storedAt() time.Time  { return cmp.Or(h.StoredAt, h.HeardAt) }
func (h *head) pastStart() time.Time { return cmp.Or(h.PastStart, h.HeardAt) }

// epoch is the time from one compaction to the next. Its parts share a bank of slots.
type epoch struct {
	Bank int64 `json:"bank"`
	// First is the version of the write that began it.
	First int64 `json:"first"`
	Began int64 `json:"began,omitempty"`
}

// tableHead lists the layers of a table's index. Each may hide rows of those before it.
type tableHead struct {
	Rows    int       `json:"rows"`
	Base    partRef   `json:"base"`
	Overlay partRef   `json:"overlay,omitempty"`
	Deltas  []partRef `json:"deltas,omitempty"`
}

func (t tableHead) layers() []partRef {
	layers := []partRef{t.Base}
	if t.Overlay != "" {
		layers = append(layers, t.Overlay)
	}
	return append(layers, t.Deltas...)
}

func (t tableHead) newest() partRef {
	if len(t.Deltas) > 0 {
		return t.Deltas[len(t.Deltas)-1]
	}
	return cmp.Or(t.Overlay, t.Base)
}

// partRef is "slot@age", where age is the part's version less its epoch's first.
// A part that takes several items adds "*count". One whose bulky columns follow in items of their own adds "+count".
type partRef string

func newPartRef(slot string, age int64, items int) partRef {
	ref := slot + "@" + strconv.FormatInt(age, 10)
	if items > 1 {
		ref += "*" + strconv.Itoa(items)
	}
	return partRef(ref)
}

// bulk is the part that holds this one's bulky columns, or "" if they are not apart.
func (r partRef) bulk() partRef {
	if !strings.Contains(string(r), "+") {
		return ""
	}
	return r + "+"
}

// items counts those of a part, with or without the ones of its bulky columns.
func (r partRef) items(withBulk bool) int {
	if withBulk && r.bulk() != "" {
		r = r.bulk()
	}
	_, _, first, items := r.parse()
	return first + items
}

// parse gives a slot's items from first on, and what no stored item matches if the reference is malformed.
func (r partRef) parse() (slot string, age int64, first, items int) {
	lean, bulk, _ := strings.Cut(string(r), "+")
	slot, rest, _ := strings.Cut(lean, "@")
	ageText, itemsText, _ := strings.Cut(rest, "*")
	age, err := strconv.ParseInt(ageText, 10, 64)
	if err != nil {
		return slot, -1, 0, 1
	}
	items, _ = strconv.Atoi(itemsText)
	if bulkText, isBulk := strings.CutSuffix(bulk, "+"); isBulk {
		first = max(items, 1)
		items, _ = strconv.Atoi(bulkText)
	}
	return slot, age, first, max(items, 1)
}

func headsPartition(st *store.Store) string { return st.Partition(store.Catalog, "") }

func headKey(st *store.Store, source snapshot.Source) store.Key {
	return st.Key(store.Catalog, source.String())
}

func partsPartition(st *store.Store, source snapshot.Source) string {
	return st.Partition(store.Catalog, "parts/"+source.String())
}

func bankPrefix(bank int64) string { return strconv.FormatInt(bank, 36) + "/" }

func slotKey(partition string, bank int64, slot string, item int) store.Key {
	return store.Key{Partition: partition, Sort: bankPrefix(bank) + slot + "/" + strconv.Itoa(item)}
}

func (h *head) item(key store.Key) (store.Item, error) {
	data, err := json.Marshal(h)
	if err != nil {
		return store.Item{}, fmt.Errorf("encode the head of %s: %w", key.Sort, err)
	}
	return store.Item{Key: key, Value: codec.EncodeHead(data), Version: h.version}, nil
}

func parseHead(item store.Item) (*head, error) {
	h := &head{version: item.Version}
	data, err := codec.DecodeHead(item.Value)
	if err == nil && json.Unmarshal(data, h) != nil {
		err = ErrDamaged
	}
	if err != nil {
		return nil, fmt.Errorf("the head of %s: %w", item.Sort, err)
	}
	return h, nil
}
