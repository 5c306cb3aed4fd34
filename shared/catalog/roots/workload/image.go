package workload

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/catalog/facet"
	"github.com/rollcall/rollcall/shared/catalog/roots/merged"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

const (
	imageRoot = "image"
	scanTable = "scan"
)

var severities = []facet.Handle{facet.Critical, facet.High, facet.Medium, facet.Low}

// imageRow is one image of one instance, as rows of the resource and scan frames.
type imageRow struct {
	image          string
	instance, scan uint32
}

// Scans is the table of vulnerability reports, which image reads.
func Scans() *view.Root {
	type scan = snapshot.Scan
	return view.Stored(view.Root{Schema: engine.Schema{Name: scanTable}, GuardedBy: imageRoot, Bulky: []string{cvesFacet.String()}}, snapshot.ScanTable, slices.Concat(view.PlaceFields[scan]("environment", "stale"), []view.Field[scan]{
		view.Text(facet.Image, "", func(s *scan) string { return s.Image }),
		view.Int(facet.Critical, "", func(s *scan) int { return s.Critical }),
		view.Int(facet.High, "", func(s *scan) int { return s.High }),
		view.Int(facet.Medium, "", func(s *scan) int { return s.Medium }),
		view.Int(facet.Low, "", func(s *scan) int { return s.Low }),
		view.Bool(facet.Findings, "", func(s *scan) bool { return s.Critical+s.High+s.Medium+s.Low+s.Unknown > 0 }),
		view.Typed(engine.List, cvesFacet, "", func(s *scan) column.Cell { return knownList(s.CVEs) }),
		view.Time(facet.ScannedAt, "", func(s *scan) time.Time { return s.ScannedAt }),
	})...)
}

// Image declares the root image.
func Image() *view.Root {
	ofInstance := func(name string, field facet.Handle, kind engine.Type, doc string) view.Field[imageRow] {
		return view.Joined[imageRow](kind, name, doc, func(f view.Frame) *column.Column {
			return f.View.Frame(view.ResourceRoot).Column(field).Take(imagePicks(f, func(r imageRow) uint32 { return r.instance }))
		})
	}
	ofScan := func(name facet.Handle, kind engine.Type, doc string) view.Field[imageRow] {
		return view.Joined[imageRow](kind, name, doc, func(f view.Frame) *column.Column {
			return f.View.Frame(scanTable).Column(name).Take(imagePicks(f, func(r imageRow) uint32 { return r.scan }))
		})
	}
	ofImage := func(name, doc string, part func(image string) string) view.Field[imageRow] {
		return view.Joined[imageRow](engine.String, name, doc, func(f view.Frame) *column.Column {
			return f.Column(facet.ID).Map(func(id column.Cell) column.Cell { return column.Text(part(id.Text())) })
		}).Shared()
	}
	fields := []view.Field[imageRow]{
		view.Text(facet.ID, "The image, as templates or pods spell it.", func(r *imageRow) string { return r.image }).Shared().Synonyms("image"),
		ofImage("name", "The image without its tag and digest.", imageName).Synonyms("repository"),
		ofImage("tag", "Its tag.", imageTag).Versioned().Optional(),
		view.Tally[imageRow](facet.InstanceCount, "How many instances run it.", facet.ID).Shared(),
		view.Joined[imageRow](engine.Enum, facet.Status, "`NotScanned` has no Trivy Operator report in that namespace, and is not `Clean`.", scanStatuses).
			Ranked(vulnerable, notScanned, clean).Synonyms("scanned", "scan_status"),
		ofInstance("cluster", facet.Cluster, engine.String, "The cluster."),
		ofInstance("namespace", facet.Namespace, engine.String, "The namespace.").Synonyms("ns"),
		ofInstance("environment", facet.Environment, engine.String, "The environment.").Synonyms("env"),
		ofInstance("team", facet.Team, engine.String, "The team that labels name."),
		ofInstance("workload", facet.Workload, engine.String, "The workload that runs it."),
		ofInstance("kind", facet.Kind, engine.Enum, "That workload's kind."),
		ofInstance("service", facet.Name, engine.String, "Its service key."),
		ofInstance("owner", facet.Owner, engine.String, "Its owner.").AsOwner(),
		ofInstance("stale", facet.Stale, engine.Boolean, "The cluster has stopped reporting.").OmitFalse(),
		ofScan(cvesFacet, engine.List, "The ids of its critical and high findings. Null unless the collector has `--cves`.").Note("needs --cves").Synonyms("cve", "vulnerabilities"),
		ofInstance("exposed", facet.Named("exposed"), engine.Boolean, "That workload can be reached from outside."),
		ofScan(facet.ScannedAt, engine.Time, "When the report was made."),
	}
	for _, severity := range severities {
		fields = append(fields, ofScan(severity, engine.Number, "Vulnerabilities of that severity. Null where it was not scanned."))
	}
	return view.Derived(view.Root{
		Schema: engine.Schema{
			Name:    imageRoot,
			Purpose: "Images: where each runs, with Trivy's vulnerability counts. NotScanned is not Clean.",
			Merged:  true,
			Default: []string{"id", "instance_count", "cluster", "namespace", "workload", "status", "critical", "high", "stale"},
			Order:   []string{"status", "critical desc", "high desc"},
			Key:     []string{"id", "cluster", "namespace", "workload", "kind"},
			Search:  []string{"id", "workload"},
			Expands: []engine.Option{{Name: engine.AllInstances, Doc: "Every matching instance that fits, not just ten."}},
			Examples: []string{
				`{"from":"image","where":{"critical":{"gt":0},"environment":"prod"}}`,
				`{"from":"image","aggregate":{"op":"count_distinct","field":"id","group_by":["status"]}}`,
			},
		},
		Scope:      auth.OperationsRead,
		Summarizes: true,
		GapKinds:   append(slices.Concat(snapshot.ControllerKinds, snapshot.Kinds{snapshot.Job, snapshot.BarePod}).Names(), "VulnerabilityReport"),
		Resolve:    resolveImage,
		Details: []view.Detail{{Name: view.SummaryDetail, Doc: "Where it runs, and each scan.", Answer: func(t view.Target) (any, error) {
			return merged.Reply(t, t.Project(facet.ID, facet.Name, facet.Tag, facet.Status, facet.InstanceCount), t.Project(slices.Concat(
				[]facet.Handle{facet.Cluster, facet.Namespace, facet.Environment, facet.Workload, facet.Owner, facet.Status}, severities, []facet.Handle{facet.ScannedAt, facet.Stale})...))
		}}},
	}, imageRows, fields...)
}

const (
	vulnerable = "Vulnerable"
	notScanned = "NotScanned"
	clean      = "Clean"
)

func imageRows(v *view.View) []imageRow {
	v.Preload(nil, view.ResourceRoot, scanTable)
	return imagesOf(v.Frame(view.ResourceRoot))
}

func imagesOf(instances view.Frame) []imageRow {
	type scanned struct{ cluster, namespace, team, image column.Cell }
	keys := func(f view.Frame) func(row int, image string) scanned {
		clusters, namespaces, teams := f.Column(facet.Cluster), f.Column(facet.Namespace), f.Column(facet.Team)
		return func(row int, image string) scanned {
			return scanned{clusters.At(row), namespaces.At(row), teams.At(row), column.Cell(image)}
		}
	}
	scans := instances.View.Frame(scanTable)
	scanOf, keyOf, images := make(map[scanned]uint32, scans.Len()), keys(scans), scans.Column(facet.Image)
	for row := range scans.Len() {
		scanOf[keyOf(row, images.At(row).Text())] = uint32(row)
	}
	rows := make([]imageRow, 0, instances.Len())
	keyOf = keys(instances)
	for _, images := range []*column.Column{instances.Column(facet.Images), instances.Column(facet.OtherImages)} {
		for row := range instances.Len() {
			for image := range images.At(row).Items() {
				scan, found := scanOf[keyOf(row, image)]
				if !found {
					scan = column.NoRow
				}
				rows = append(rows, imageRow{image, uint32(row), scan})
			}
		}
	}
	return rows
}

func imagePicks(f view.Frame, pick func(imageRow) uint32) []uint32 {
	picks := make([]uint32, f.Len())
	for i, row := range view.Items[imageRow](f) {
		picks[i] = pick(row)
	}
	return picks
}

func scanStatuses(f view.Frame) *column.Column {
	found, rows := f.View.Frame(scanTable).Column(facet.Findings), view.Items[imageRow](f)
	cells := map[column.Cell]column.Cell{column.True: column.Text(vulnerable), column.False: column.Text(clean), column.Null: column.Text(notScanned)}
	return column.Build(f.Len(), func(row int) column.Cell {
		if rows[row].scan == column.NoRow {
			return cells[column.Null]
		}
		return cells[found.At(int(rows[row].scan))]
	})
}

// imageName keeps a registry's port, which is not a tag.
func imageName(image string) string {
	name, _, _ := strings.Cut(image, "@")
	if colon := strings.LastIndexByte(name, ':'); colon > strings.LastIndexByte(name, '/') {
		return name[:colon]
	}
	return name
}

// resolveImage takes a whole reference, one without its tag, or the end of either.
func resolveImage(v *view.View, request query.Fetch) (view.Target, error) {
	f := v.Frame(imageRoot)
	ids := f.Column(facet.ID)
	endsIn := func(text string) bool { return text == request.ID || strings.HasSuffix(text, "/"+request.ID) }
	for _, means := range []func(string) bool{func(id string) bool { return id == request.ID }, func(id string) bool { return endsIn(id) || endsIn(imageName(id)) }} {
		rows := f.Within(request, ids.KeepRows(nil, func(id column.Cell) bool { return means(id.Text()) }))
		statuses := f.Root.Find("status").Values
		rank := func(row uint32) int { return slices.Index(statuses, f.Text(facet.Status, row)) }
		slices.SortFunc(rows, func(a, b uint32) int {
			order := cmp.Or(cmp.Compare(ids.At(int(a)), ids.At(int(b))), rank(a)-rank(b))
			for _, field := range f.Root.Key {
				order = cmp.Or(order, cmp.Compare(f.At(facet.Named(field), a), f.At(facet.Named(field), b)))
			}
			return order
		})
		if len(rows) > 0 {
			return merged.Only(f, request, rows)
		}
	}
	return view.Target{}, f.NotFound(request)
}
