package roots

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/query/engine"
	"github.com/rollcall/rollcall/shared/storage/column"
)

const (
	imageRoot = "image"
	scanTable = "scan"
)

var severities = []string{"critical", "high", "medium", "low"}

// imageRow is one image of one instance, as rows of the resource and scan frames.
type imageRow struct {
	image          string
	instance, scan uint32
}

func init() {
	type scan = snapshot.Scan
	stored(Root{Schema: engine.Schema{Name: scanTable}, under: imageRoot}, snapshot.ScanTable, slices.Concat(placed[scan]("environment", "stale"), []field[scan]{
		text("image", "", func(s *scan) string { return s.Image }),
		count("critical", "", func(s *scan) int { return s.Critical }),
		count("high", "", func(s *scan) int { return s.High }),
		count("medium", "", func(s *scan) int { return s.Medium }),
		count("low", "", func(s *scan) int { return s.Low }),
		flag("findings", "", func(s *scan) bool { return s.Critical+s.High+s.Medium+s.Low+s.Unknown > 0 }),
		moment("scanned_at", "", func(s *scan) time.Time { return s.ScannedAt }),
	})...)

	ofInstance := func(name, facet string, kind engine.Type, doc string) field[imageRow] {
		return joined[imageRow](kind, name, doc, func(f Frame) *column.Column {
			return spread(f.view.frame(resourceRoot).Column(facet), imagePicks(f, func(r imageRow) uint32 { return r.instance }))
		})
	}
	ofScan := func(name string, kind engine.Type, doc string) field[imageRow] {
		return joined[imageRow](kind, name, doc, func(f Frame) *column.Column {
			return spread(f.view.frame(scanTable).Column(name), imagePicks(f, func(r imageRow) uint32 { return r.scan }))
		})
	}
	ofImage := func(name, doc string, part func(image string) string) field[imageRow] {
		return joined[imageRow](engine.String, name, doc, func(f Frame) *column.Column {
			return f.Column(engine.ID).Map(func(id column.Cell) column.Cell { return column.Text(part(id.Text())) })
		}).shared()
	}
	fields := []field[imageRow]{
		text("id", "The image, as templates or pods spell it.", func(r *imageRow) string { return r.image }).shared().tried("image"),
		ofImage("name", "The image without its tag and digest.", imageName).tried("repository"),
		ofImage("tag", "Its tag.", imageTag).optional(),
		joined[imageRow](engine.Number, "instance_count", "How many instances run it.", countInstances).shared(),
		joined[imageRow](engine.Enum, "status", "`NotScanned` has no Trivy Operator report in that namespace, and is not `Clean`.", scanStatuses).
			ranked(vulnerable, notScanned, clean).tried("scanned", "scan_status"),
		ofInstance("cluster", "cluster", engine.String, "The cluster."),
		ofInstance("namespace", "namespace", engine.String, "The namespace.").tried("ns"),
		ofInstance("environment", "environment", engine.String, "The environment.").tried("env"),
		ofInstance("team", "team", engine.String, "The team that labels name."),
		ofInstance("workload", "workload", engine.String, "The workload that runs it."),
		ofInstance("kind", "kind", engine.Enum, "That workload's kind."),
		ofInstance("service", "name", engine.String, "Its service key."),
		ofInstance("owner", "owner", engine.String, "Its owner.").asOwner(),
		ofInstance("stale", "stale", engine.Boolean, "The cluster has stopped reporting.").quiet(),
		ofScan("scanned_at", engine.Time, "When the report was made."),
	}
	for _, severity := range severities {
		fields = append(fields, ofScan(severity, engine.Number, "Vulnerabilities of that severity. Null where it was not scanned."))
	}
	derived(Root{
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
		summarizes: true,
		kinds:      []string{"Deployment", "StatefulSet", "DaemonSet", "CronJob", "Job", "Rollout", "Pod", "VulnerabilityReport"},
		resolve:    resolveImage,
		details: []detail{{engine.Option{Name: summaryDetail, Doc: "Where it runs, and each scan."}, func(t Target) (any, error) {
			return t.merged(t.root.Project("id", "name", "tag", "status", "instance_count"), t.root.Project(slices.Concat(
				[]string{"cluster", "namespace", "environment", "workload", "owner", "status"}, severities, []string{"scanned_at", "stale"})...))
		}}},
	}, imageRows, fields...)
}

const (
	vulnerable = "Vulnerable"
	notScanned = "NotScanned"
	clean      = "Clean"
)

func imageRows(v *View) []imageRow {
	v.preload(nil, resourceRoot, scanTable)
	type scanned struct{ cluster, namespace, team, image column.Cell }
	keys := func(f Frame) func(row int, image string) scanned {
		clusters, namespaces, teams := f.Column("cluster"), f.Column("namespace"), f.Column("team")
		return func(row int, image string) scanned {
			return scanned{clusters.At(row), namespaces.At(row), teams.At(row), column.Cell(image)}
		}
	}
	scans, instances := v.frame(scanTable), v.frame(resourceRoot)
	scanOf, keyOf, images := make(map[scanned]uint32, scans.rows), keys(scans), scans.Column("image")
	for row := range scans.rows {
		scanOf[keyOf(row, images.At(row).Text())] = uint32(row)
	}
	rows := make([]imageRow, 0, instances.rows)
	keyOf = keys(instances)
	for _, images := range []*column.Column{instances.Column("images"), instances.Column("other_images")} {
		for row := range instances.rows {
			for image := range images.At(row).Items() {
				scan, found := scanOf[keyOf(row, image)]
				if !found {
					scan = noPick
				}
				rows = append(rows, imageRow{image, uint32(row), scan})
			}
		}
	}
	return rows
}

func imagePicks(f Frame, pick func(imageRow) uint32) []uint32 {
	picks := make([]uint32, f.rows)
	for i, row := range items[imageRow](f) {
		picks[i] = pick(row)
	}
	return picks
}

func scanStatuses(f Frame) *column.Column {
	found, rows := f.view.frame(scanTable).Column("findings"), items[imageRow](f)
	cells := map[column.Cell]column.Cell{column.True: column.Text(vulnerable), column.False: column.Text(clean), column.Null: column.Text(notScanned)}
	return column.Build(f.rows, func(row int) column.Cell {
		if rows[row].scan == noPick {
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
func resolveImage(v *View, request query.Fetch) (Target, error) {
	f := v.frame(imageRoot)
	ids := f.Column(engine.ID)
	endsIn := func(text string) bool { return text == request.ID || strings.HasSuffix(text, "/"+request.ID) }
	for _, means := range []func(string) bool{func(id string) bool { return id == request.ID }, func(id string) bool { return endsIn(id) || endsIn(imageName(id)) }} {
		rows := f.within(request, keepRows(ids, nil, func(id column.Cell) bool { return means(id.Text()) }))
		statuses := f.root.Find("status").Values
		rank := func(row uint32) int { return slices.Index(statuses, f.text("status", row)) }
		slices.SortFunc(rows, func(a, b uint32) int {
			order := cmp.Or(cmp.Compare(ids.At(int(a)), ids.At(int(b))), rank(a)-rank(b))
			for _, facet := range f.root.Key {
				order = cmp.Or(order, cmp.Compare(f.at(facet, a), f.at(facet, b)))
			}
			return order
		})
		if len(rows) > 0 {
			return f.onlyMerged(request, rows)
		}
	}
	return Target{}, f.notFound(request)
}
