package snapshot

import (
	"fmt"
	"time"
)

// Repository is a source's one record of itself.
type Repository struct {
	Place
	Name string `json:"name"`
	// Export is true for an export of Backstage's catalog, which has no files or history.
	Export bool `json:"export,omitempty"`
	// Remote is the origin's URL without credentials.
	Remote        string          `json:"remote,omitempty"`
	DefaultBranch string          `json:"default_branch,omitempty"`
	Branch        string          `json:"branch,omitempty"`
	LastCommit    Commit          `json:"last_commit,omitzero"`
	CodeOwners    []CodeOwnerRule `json:"code_owners,omitempty"`
	// Findings holds a bounded number, invalid descriptors first. FindingCount counts them all.
	Findings     []Finding `json:"findings,omitempty"`
	FindingCount int       `json:"finding_count,omitempty"`
}

// Key implements Record.
func (r Repository) Key() string { return r.Name }

// Commit is the commit that a checkout stands at. Author and Subject are foreign text.
type Commit struct {
	ID      string    `json:"id"`
	Time    time.Time `json:"time,omitzero"`
	Author  string    `json:"author,omitempty"`
	Subject string    `json:"subject,omitempty"`
}

// CodeOwnerRule is one line of a CODEOWNERS file. The last rule that matches a path decides.
type CodeOwnerRule struct {
	Pattern string   `json:"pattern"`
	Owners  []string `json:"owners,omitempty"`
}

// FindingCode is the stable name of something wrong with a repository or an entity.
type FindingCode string

// The findings. The last three depend on other sources, so they are judged when asked and never stored.
const (
	InvalidDescriptor FindingCode = "invalid_descriptor"
	DuplicateName     FindingCode = "duplicate_name"
	Skipped           FindingCode = "skipped"
	DanglingReference FindingCode = "dangling_reference"
	DependencyCycle   FindingCode = "dependency_cycle"
	ConflictingLabels FindingCode = "conflicting_labels"
)

// Finding is something that was wrong or passed over, and did not stop the rest from loading.
type Finding struct {
	Code   FindingCode `json:"code"`
	File   string      `json:"file,omitempty"`
	Line   int         `json:"line,omitempty"`
	Reason string      `json:"reason"`
}

func (f Finding) String() string {
	if f.Line > 0 {
		return fmt.Sprintf("%s:%d: %s: %s", f.File, f.Line, f.Code, f.Reason)
	}
	return fmt.Sprintf("%s: %s: %s", f.File, f.Code, f.Reason)
}

// Entity is a Backstage descriptor. Every reference in it is spelled as Ref is.
type Entity struct {
	// Place has only Team, the owner's name.
	Place
	// Ref is "kind:namespace/name" in lower case.
	Ref string `json:"ref"`
	// Kind and Name keep the descriptor's letter case.
	Kind        string `json:"kind"`
	Name        string `json:"name"`
	Title       string `json:"title,omitempty"`
	Description string `json:"description,omitempty"`
	Type        string `json:"type,omitempty"`
	Lifecycle   string `json:"lifecycle,omitempty"`
	Email       string `json:"email,omitempty"`
	File        string `json:"file,omitempty"`

	// Owner's value is a reference. Runbook's is a URL, or a path from the repository's top.
	Owner   Fact `json:"owner,omitzero"`
	Tier    Fact `json:"tier,omitzero"`
	Runbook Fact `json:"runbook,omitzero"`

	System string `json:"system,omitempty"`
	Domain string `json:"domain,omitempty"`
	// Parent is the group, component or domain that this one is a part of.
	Parent       string   `json:"parent,omitempty"`
	Children     []string `json:"children,omitempty"`
	Members      []string `json:"members,omitempty"`
	MemberOf     []string `json:"member_of,omitempty"`
	DependsOn    []string `json:"depends_on,omitempty"`
	DependencyOf []string `json:"dependency_of,omitempty"`
	ProvidesAPIs []string `json:"provides_apis,omitempty"`
	ConsumesAPIs []string `json:"consumes_apis,omitempty"`

	Tags   []string          `json:"tags,omitempty"`
	Labels map[string]string `json:"labels,omitempty"`
	// Annotations holds only those that join workloads or say whom to page.
	Annotations map[string]string `json:"annotations,omitempty"`
	Links       []EntityLink      `json:"links,omitempty"`
	// Exported is true for one that came from an export of Backstage's catalog.
	Exported bool `json:"exported,omitempty"`
	// SourceURL is where an exported entity's code is kept.
	SourceURL string `json:"source_url,omitempty"`
}

// Key implements Record.
func (e Entity) Key() string { return e.Ref }

// Fact is a value with the field, label or file that gave it.
type Fact struct {
	Value string `json:"value"`
	From  string `json:"from"`
}

// EntityLink is one of a descriptor's metadata.links.
type EntityLink struct {
	URL   string `json:"url"`
	Title string `json:"title,omitempty"`
	Type  string `json:"type,omitempty"`
}

// DocKind is what a document is for.
type DocKind string

// The kinds of document.
const (
	Runbook  DocKind = "runbook"
	Readme   DocKind = "readme"
	OtherDoc DocKind = "doc"
)

// Doc is one section of a Markdown file, or one part of a long section. All its text is foreign.
type Doc struct {
	Place
	Path string `json:"path"`
	// Anchor is the heading's, as GitHub makes it. Later parts of a long section add "~2" and so on.
	Anchor string  `json:"anchor,omitempty"`
	Kind   DocKind `json:"kind"`
	// Headings runs from the document's title down to the section's own heading.
	Headings []string `json:"headings,omitempty"`
	Line     int      `json:"line"`
	Text     string   `json:"text,omitempty"`
	// Next is the anchor of the section or part that follows in the file.
	Next string `json:"next,omitempty"`
}

// Key implements Record.
func (d Doc) Key() string { return d.Path + "#" + d.Anchor }
