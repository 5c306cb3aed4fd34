package catalog

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/store"
)

const (
	// personalFormat is the version of stored marks and listings.
	personalFormat = 1
	listingLasts   = 7 * 24 * time.Hour
)

// storedListing is a person's latest numbered rows.
type storedListing struct {
	Format    int           `json:"format"`
	SourceSet string        `json:"source_set,omitempty"`
	Agent     bool          `json:"agent,omitempty"`
	Rows      []query.Fetch `json:"rows"`
}

// personKey is a hash, so that no person's name can be the start of another's key.
func (c *call) personKey(kind string) string {
	sum := sha256.Sum256([]byte(cmp.Or(c.caller.Person, c.caller.Subject, c.caller.Credential)))
	return kind + "#" + hex.EncodeToString(sum[:16]) + "#"
}

// remember replaces the person's listing. An aggregate leaves an empty one: its numbers name nothing,
// and must not reach back to an earlier listing.
func (c *call) remember(request query.Request, listing view.Listing) error {
	if c.caller.Agent && !c.options.WriteListings || !c.caller.Agent && !request.Remember {
		return nil
	}
	personal, err := c.personal(c.ctx)
	if err != nil {
		return err
	}
	return personal.Put(c.ctx, store.Item{
		Key:     personal.Key(store.Marks, c.personKey("listing")),
		Value:   query.Marshal(storedListing{personalFormat, c.options.SourceSet, c.caller.Agent, listing.Addresses()}),
		Expires: c.options.Now().Add(listingLasts),
	})
}

func (c *call) numbered(digits string) (address query.Fetch, madeBy string, err error) {
	number, err := strconv.Atoi(digits)
	if err != nil {
		return address, "", query.Errorf(query.InvalidValue, "id", "a row number is written as #3")
	}
	var listing storedListing
	found, err := c.readPersonal(c.personKey("listing"), &listing)
	switch {
	case err != nil:
		return address, "", err
	case !found:
		return address, "", query.Errorf(query.NotFound, "id", "there is no listing yet: row numbers come from the person's latest `rollcall query`")
	case listing.SourceSet != c.options.SourceSet:
		return address, "", query.Errorf(query.InvalidValue, "id", "the latest listing was of other sources, so its numbers mean nothing here: list again")
	case number < 1 || number > len(listing.Rows):
		return address, "", query.Errorf(query.NotFound, "id", "the latest listing has no row %d that can be fetched", number)
	}
	if listing.Agent {
		madeBy = "agent"
	}
	return listing.Rows[number-1], madeBy, nil
}

func (c *call) readPersonal(sort string, into any) (found bool, err error) {
	personal, err := c.personal(c.ctx)
	if err != nil {
		return false, err
	}
	items, err := personal.Get(c.ctx, personal.Key(store.Marks, sort))
	if err != nil || len(items) == 0 {
		return false, err
	}
	return true, decodePersonal(items[0], into)
}

func decodePersonal(item store.Item, into any) error {
	var header struct {
		Format int `json:"format"`
	}
	if err := json.Unmarshal(item.Value, &header); err != nil {
		return err
	}
	if header.Format > personalFormat {
		return fmt.Errorf("a mark or listing has format %d, and this release reads up to %d", header.Format, personalFormat)
	}
	return json.Unmarshal(item.Value, into)
}
