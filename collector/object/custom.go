package object

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"
)

// Custom is an object of a kind with no descriptor. Meta.Rule has what is known of its state.
type Custom struct {
	Meta `json:"metadata"`
	// Template is nil unless the object has a pod template where a Deployment has its own.
	Template *Template `json:"-"`

	// Spec is nil once the object is decoded.
	Spec jsontext.Value
}

// Reduce implements Reducer.
func (c *Custom) Reduce(d *Decoder) {
	secrets := secretValues(c.Spec)
	var spec struct{ Template templateSpec }
	if bytes.Contains(c.Spec, []byte(`"containers"`)) && d.Fits(c.Spec, &spec) && len(spec.Template.Spec.Containers) > 0 {
		written := spec.Template
		c.Template = d.interned.shareTemplate(written.Spec.template(written.Metadata.Labels, d.key))
		secrets = append(secrets, written.Spec.secrets()...)
	}
	c.remember(secrets)
	c.Spec = nil
}
