package object

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rollcall/rollcall/shared/model/redact"
)

// MaxRelease is how many bytes a Helm release may unpack to. A Secret holds 1 MiB, packed.
const MaxRelease = 32 << 20

// Release is one revision of a Helm release. Its Meta is that of the object it was kept in.
type Release struct {
	Meta    `json:"-"`
	Release string `json:"name"`
	Version int
	Info    struct {
		Status       Word
		Description  Message
		LastDeployed time.Time `json:"last_deployed"`
	}
	Chart struct {
		Metadata struct{ Name, Version, AppVersion string }
	}
	Removed RemovedObjects `json:"manifest"`
	// Config is nil once the object is decoded.
	Config jsontext.Value
}

func (c *Config) holdsRelease() bool {
	return c.Type == "helm.sh/release.v1" || c.Labels.Get("owner") == "helm" && strings.HasPrefix(c.Name, "sh.helm.release.")
}

// release falls back on the labels, which have all but the chart, if the payload cannot be read.
func (d *Decoder) release(c *Config) *Release {
	r := &Release{Meta: c.Meta}
	if payload, err := unpackRelease(c); err != nil {
		r.Malformed = "data.release"
	} else {
		d.Unmarshal(payload, r, &r.Meta)
	}
	version, _ := strconv.Atoi(c.Labels.Get("version"))
	r.Release, r.Version = cmp.Or(r.Release, c.Labels.Get("name"), c.Name), cmp.Or(r.Version, version)
	if status := c.Labels.Get("status"); oneWord.MatchString(status) {
		r.Info.Status = Word(status)
	}
	r.Info.LastDeployed = cmp.Or(r.Info.LastDeployed, c.Created)
	r.Info.Description.drop(r.remember(secretValues(r.Config)))
	r.Config, r.Labels = nil, nil
	return r
}

func unpackRelease(c *Config) ([]byte, error) {
	var text io.Reader = strings.NewReader(string(c.Data["release"]))
	if c.Kind == "Secret" {
		text = base64.NewDecoder(base64.StdEncoding, text)
	}
	payload, err := io.ReadAll(base64.NewDecoder(base64.StdEncoding, text))
	if err != nil || bytes.HasPrefix(payload, []byte("{")) {
		return payload, err
	}
	unzipped, err := gzip.NewReader(bytes.NewReader(payload))
	if err != nil {
		return nil, err
	}
	// A payload that is cut off here is not valid JSON, and so is reported as malformed.
	return io.ReadAll(io.LimitReader(unzipped, MaxRelease))
}

// secretValues returns the secrets among a chart's values or in a spec. What is absent has none.
func secretValues(values jsontext.Value) []string {
	var decoded any
	if err := json.Unmarshal(values, &decoded, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)); err != nil {
		return nil
	}
	return redact.SecretValues(decoded)
}
