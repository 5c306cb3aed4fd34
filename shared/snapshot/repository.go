package snapshot

// Repository is a source's one record of itself.
type Repository struct {
	Place
	Name string `json:"name"`
}

// Key implements Record.
func (r Repository) Key() string { return r.Name }

// Entity is a Backstage descriptor.
type Entity struct {
	Place
	// Ref is "kind:namespace/name" in lower case.
	Ref string `json:"ref"`
}

// Key implements Record.
func (e Entity) Key() string { return e.Ref }

// Doc is one section of a Markdown file.
type Doc struct {
	Place
	Path   string `json:"path"`
	Anchor string `json:"anchor,omitempty"`
}

// Key implements Record.
func (d Doc) Key() string { return d.Path + "#" + d.Anchor }
