package roots

import (
	"encoding/json"
	"fmt"

	"github.com/rollcall/rollcall/shared/analysis/ownership"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// descriptorTable is the stored half of entity. The other half is implied by workloads.
const descriptorTable = "descriptor"

func init() {
	stored(Root{Schema: engine.Schema{Name: descriptorTable}, under: entityRoot}, snapshot.EntityTable,
		// Any answer about owners needs every descriptor whole, so the index holds them.
		structure("record", "", func(e *snapshot.Entity) any { return e }).hidden(),
	)
}

// descriptorsOf decodes the descriptors that the caller may see.
func descriptorsOf(v *View) []*ownership.Descriptor {
	return memo(v, "descriptors", func() []*ownership.Descriptor {
		f := v.frame(descriptorTable)
		encoded := f.Column("record")
		descriptors := make([]*ownership.Descriptor, f.rows)
		for row := range descriptors {
			descriptor, record := &ownership.Descriptor{Source: f.reporter(uint32(row)).Name}, encoded.At(row).Text()
			if err := json.Unmarshal([]byte(record), &descriptor.Entity); err != nil {
				v.fail(fmt.Errorf("a descriptor of %s: %w", descriptor.Source, err))
			}
			descriptors[row] = descriptor
			v.kept.bytes.Add(int64(len(record)) + derivedRowBytes)
		}
		return descriptors
	})
}

// directory is the entities that the visible descriptors and the rows of a resource frame amount to.
type directory struct {
	*ownership.Directory
	// alike has, for each row, its place among the members: rows that join alike share one.
	alike []uint32
	rows  [][]uint32
}

func (d *directory) member(row uint32) *ownership.Membership { return &d.Members[d.alike[row]] }

// instances are the rows of the resource frame that are joined to an entity.
func (d *directory) instances(e *ownership.Entity) []uint32 {
	var rows []uint32
	for _, index := range e.Workloads {
		rows = append(rows, d.rows[index]...)
	}
	return rows
}

// marks is a cell of labels or annotations.
type marks column.Cell

func (m marks) Lookup(key string) (string, bool) {
	value := engine.Label(column.Cell(m), key)
	return value.Text(), value != column.Null
}

// directoryOf joins a resource frame, which may be a narrowed one: a row's membership does not depend on other rows.
func directoryOf(f Frame) *directory {
	return frameMemo(f, "directory", func() *directory {
		read := [...]*column.Column{
			f.Column("name"), f.Column("namespace"), f.Column(engine.Labels), f.Column("annotations"),
			f.Column("namespace_labels"), f.Column("namespace_annotations"),
		}
		d := &directory{alike: make([]uint32, f.rows)}
		var distinct []ownership.Workload
		places := map[[len(read)]uint32]uint32{}
		for row := range f.rows {
			var codes [len(read)]uint32
			for i, values := range read {
				codes[i] = values.Codes[row]
			}
			place, known := places[codes]
			if !known {
				place = uint32(len(distinct))
				places[codes], d.rows = place, append(d.rows, nil)
				distinct = append(distinct, ownership.Workload{
					Service: read[0].At(row).Text(), Namespace: read[1].At(row).Text(),
					Labels: marks(read[2].At(row)), Annotations: marks(read[3].At(row)),
					NamespaceLabels: marks(read[4].At(row)), NamespaceAnnotations: marks(read[5].At(row)),
				})
			}
			distinct[place].Instances++
			d.alike[row], d.rows[place] = place, append(d.rows[place], uint32(row))
		}
		d.Directory = ownership.Build(descriptorsOf(f.view), distinct, ownership.LabelKeys(f.view.grant.Settings().Labels))
		if !f.narrowed {
			f.view.kept.bytes.Add(int64(8*f.rows + derivedRowBytes*(len(distinct)+len(d.Entities))))
		}
		return d
	})
}

// ownershipFields are what resource stores for the join, and what it gains by it.
func ownershipFields() []field[workload] {
	ofMember := func(name, doc string, value func(*ownership.Membership) string) field[workload] {
		return joined[workload](engine.String, name, doc, func(f Frame) *column.Column {
			d := directoryOf(f)
			return spread(column.Build(len(d.Members), func(i int) column.Cell { return column.Text(value(&d.Members[i])) }), d.alike)
		})
	}
	return []field[workload]{
		pairs("namespace_labels", func(w *workload) map[string]string { return w.NamespaceLabels }),
		pairs("namespace_annotations", func(w *workload) map[string]string { return w.NamespaceAnnotations }),
		pairs("annotations", func(w *workload) map[string]string { return w.Annotations }),
		ofMember("owner", "Its entity's owner, else the one that its own labels name.",
			func(m *ownership.Membership) string { return ownerName(m.Owner) }).asOwner(),
		ofMember("tier", "Its entity's tier, else its own. `1` equals `tier-1`.", func(m *ownership.Membership) string { return m.Tier.Value }).asTier(),
	}
}

// spread makes a column with a row for each pick, which is a row of values. Values that no pick names are left out of it.
func spread(values *column.Column, picks []uint32) *column.Column {
	b := column.NewBuilder(len(picks))
	// known holds each new code plus one, so that zero is a value not yet seen.
	known := make([]uint32, len(values.Dict))
	for _, pick := range picks {
		code := uint32(0)
		if pick != noPick {
			code = values.Codes[pick]
		}
		if known[code] == 0 {
			known[code] = b.Code(values.Dict[code]) + 1
		}
		b.AppendCode(known[code] - 1)
	}
	return b.Column()
}

// noPick gives a null.
const noPick = ^uint32(0)

func ownerName(owner snapshot.Fact) string { return ownership.Shorten(owner.Value, ownership.Group) }

// asReference lets a query spell a reference in any way, given the kind that the facet leaves unsaid.
func (f field[R]) asReference(kind string) field[R] {
	f.Normalize = func(text string) string { return ownership.Normalize(text, kind) }
	return f
}

func (f field[R]) asOwner() field[R] { return f.asReference(ownership.Group) }

func (f field[R]) asTier() field[R] {
	f.Normalize = ownership.Tier
	return f
}

// whomToCall says whom to call about one instance of a resource frame, and which section of the
// runbook speaks of these failures. It is empty when nothing is known.
func whomToCall(f Frame, row uint32, reasons ...string) query.Object {
	member := directoryOf(f).member(row)
	var object query.Object
	setKnown(&object, "owner", ownerName(member.Owner))
	setKnown(&object, "tier", member.Tier.Value)
	setKnown(&object, "runbook", member.Runbook.Value)
	if section, found := runbookSection(f.view, member.Entity, member.Runbook, reasons); found {
		object.Set("runbook_section", section)
	}
	return object
}

func setKnown(object *query.Object, name, value string) {
	if value != "" {
		object.Set(name, value)
	}
}

// own is the caller's view as it was before any root widened it to sum up others. What an entity
// points to, such as a document, is shown under it.
func (v *View) own() *View { return &View{call: v.call, grant: v.Grant} }
