package object

import (
	"cmp"
	"encoding/base64"
	"maps"
	"slices"

	"github.com/rollcall/rollcall/collector/address"
	"github.com/rollcall/rollcall/shared/model/redact"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// Config is a ConfigMap or a Secret.
type Config struct {
	Meta `json:"metadata"`
	Type string
	// Settings has one entry for each key, sorted. A Secret's have nothing but their names.
	Settings []snapshot.Setting `json:"-"`
	// Addresses has those in each of a ConfigMap's keys, and Corefile is what its key of that name says.
	Addresses map[string][]address.Address `json:"-"`
	Corefile  *address.Corefile            `json:"-"`
	// Certificate is the validity of the first certificate under a Secret's tls.crt.
	Certificate *Validity `json:"-"`

	// These are nil once the object is decoded.
	Data, StringData, BinaryData map[string]literal
}

// Reduce implements Reducer.
func (c *Config) Reduce(d *Decoder) {
	values := map[string]literal{}
	for _, data := range []map[string]literal{c.Data, c.StringData, c.BinaryData} {
		maps.Copy(values, data)
	}
	var secrets []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		setting := snapshot.Setting{Name: name, Secret: true}
		if c.Kind == "ConfigMap" {
			setting = d.key.Setting(name, string(values[name]))
			setting.Name = name
			c.findAddresses(name, string(values[name]))
		}
		c.Settings = append(c.Settings, setting)
		if setting.Secret {
			secrets = append(secrets, c.plain(name, string(values[name])))
		} else {
			secrets = append(secrets, redact.Embedded(string(values[name]))...)
		}
	}
	c.remember(secrets)
	if written, has := values["tls.crt"]; has && c.Kind == "Secret" {
		if chain := validities([]byte(c.plain("tls.crt", string(written)))); len(chain) > 0 {
			c.Certificate = &chain[0]
		}
	}
	c.Data, c.StringData, c.BinaryData = nil, nil, nil
}

func (c *Config) findAddresses(key, value string) {
	if key == "Corefile" {
		c.Corefile = address.ParseCorefile(value)
	} else if found := address.Find(key, value); found != nil {
		if c.Addresses == nil {
			c.Addresses = map[string][]address.Address{}
		}
		c.Addresses[key] = found
	}
}

// Read returns one key's setting, if it is there, or with no key all of them.
func (c *Config) Read(key string) []snapshot.Setting {
	if key == "" {
		return c.Settings
	}
	if i, found := slices.BinarySearchFunc(c.Settings, key, func(s snapshot.Setting, key string) int { return cmp.Compare(s.Name, key) }); found {
		return c.Settings[i : i+1]
	}
	return nil
}

// plain returns a key's value as a program reads it.
func (c *Config) plain(name, written string) string {
	_, binary := c.BinaryData[name]
	if _, typed := c.StringData[name]; binary || c.Kind == "Secret" && !typed {
		if decoded, err := base64.StdEncoding.DecodeString(written); err == nil {
			return string(decoded)
		}
	}
	return written
}
