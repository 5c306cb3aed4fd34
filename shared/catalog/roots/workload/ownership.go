package workload

import (
	"encoding/json"
	"fmt"

	"github.com/rollcall/rollcall/shared/analysis/ownership"
	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/backstage"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

// Descriptors is the table of what repositories say of entities.
func Descriptors() *view.Root {
	return view.Stored(view.Root{Schema: engine.Schema{Name: view.DescriptorTable}, GuardedBy: view.EntityRoot}, snapshot.EntityTable,
		// Any answer about owners needs every descriptor whole, so the index holds them.
		view.JSON(facet.Record, "", func(e *snapshot.Entity) any { return e }).Hidden(),
	)
}

// descriptorsOf decodes the descriptors that the caller may see.
func descriptorsOf(v *view.View) []*ownership.Descriptor {
	return view.ClusterMemo(v, "", "descriptors", func() (descriptors []*ownership.Descriptor, bytes int64) {
		f := v.Everywhere().Frame(view.DescriptorTable)
		encoded := f.Column(facet.Record)
		descriptors = make([]*ownership.Descriptor, f.Len())
		for row := range descriptors {
			descriptor, record := &ownership.Descriptor{Source: f.Reporter(uint32(row)).Name}, encoded.At(row).Text()
			if err := json.Unmarshal([]byte(record), &descriptor.Entity); err != nil {
				v.Fail(fmt.Errorf("a descriptor of %s: %w", descriptor.Source, err))
			}
			descriptors[row] = descriptor
			bytes += int64(len(record)) + view.DerivedRowBytes
		}
		return descriptors, bytes
	})
}

// Directory is the entities that the visible descriptors and the rows of a resource frame amount to.
type Directory struct {
	*ownership.Directory
	// alike has, for each row, its place among the members: rows that join alike share one.
	alike []uint32
	rows  [][]uint32
}

// Member is how a row of the resource frame joins its entity.
func (d *Directory) Member(row uint32) *ownership.Membership { return &d.Members[d.alike[row]] }

// Instances are the rows of the resource frame that are joined to an entity.
func (d *Directory) Instances(e *ownership.Entity) []uint32 {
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

// DirectoryOf joins a resource frame, which may be a partial one: a row's membership does not depend on other rows.
func DirectoryOf(f view.Frame) *Directory {
	return view.FrameMemo(f, "directory", func() *Directory {
		read := [...]*column.Column{
			f.Column(facet.Name), f.Column(facet.Namespace), f.Column(facet.Labels), f.Column(facet.Annotations),
			f.Column(facet.NamespaceLabels), f.Column(facet.NamespaceAnnotations),
		}
		d := &Directory{alike: make([]uint32, f.Len())}
		var distinct []ownership.Workload
		places := map[[len(read)]uint32]uint32{}
		for row := range f.Len() {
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
		d.Directory = ownership.Build(descriptorsOf(f.View), distinct, ownership.LabelKeys(f.View.Settings().Labels))
		if !f.IsPartial() {
			f.View.AddCacheBytes(int64(8*f.Len() + view.DerivedRowBytes*(len(distinct)+len(d.Entities))))
		}
		return d
	})
}

// ownershipFields are what resource stores for the join, and what it gains by it.
func ownershipFields() []view.Field[snapshot.Workload] {
	ofMember := func(name, doc string, value func(*ownership.Membership) string) view.Field[snapshot.Workload] {
		return view.Joined[snapshot.Workload](engine.String, name, doc, func(f view.Frame) *column.Column {
			d := DirectoryOf(f)
			return column.Build(len(d.Members), func(i int) column.Cell { return column.Text(value(&d.Members[i])) }).Take(d.alike)
		}).PerCluster()
	}
	return []view.Field[snapshot.Workload]{
		view.Map(facet.NamespaceLabels, func(w *snapshot.Workload) map[string]string { return w.NamespaceLabels }),
		view.Map(facet.NamespaceAnnotations, func(w *snapshot.Workload) map[string]string { return w.NamespaceAnnotations }),
		view.Map(facet.Annotations, func(w *snapshot.Workload) map[string]string { return w.Annotations }),
		ofMember("owner", "Its entity's owner, else the one that its own labels name.",
			func(m *ownership.Membership) string { return OwnerName(m.Owner) }).AsOwner(),
		ofMember("tier", "Its entity's tier, else its own. `1` equals `tier-1`.", func(m *ownership.Membership) string { return m.Tier.Value }).AsTier(),
	}
}

// OwnerName is an owner as facets spell it.
func OwnerName(owner snapshot.Fact) string { return ownership.Shorten(owner.Value, backstage.Group) }
