package oidc

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lestrrat-go/jwx/v2/jwk"
)

const (
	// keysFresh bounds how long a key that the provider has withdrawn still works.
	keysFresh = 10 * time.Minute
	// keysUsable is how long an outage of the provider may last before logins fail.
	keysUsable = 6 * time.Hour
	// fetchPause keeps tokens with made-up key ids from becoming a flood of requests to the provider.
	fetchPause = 5 * time.Second
)

// keySet is an issuer's keys as they were at one time.
type keySet struct {
	// issuer is spelled as the provider spells it in tokens.
	issuer  string
	keys    jwk.Set
	fetched time.Time
}

// keyCache follows one issuer's keys. It fetches within requests, because a Lambda has no background.
type keyCache struct {
	issuer  string
	logger  *slog.Logger
	current atomic.Pointer[keySet]

	fetching sync.Mutex
	// missed is when a fetch last failed, or did not bring the key that it was made for.
	missed  time.Time
	failure error
}

// get returns the issuer's keys, fetched anew if they are old or lack the key id.
func (c *keyCache) get(ctx context.Context, keyID string, now func() time.Time) (*keySet, error) {
	set := c.current.Load()
	switch {
	case set.holds(keyID, now(), keysFresh):
		return set, nil
	case !set.holds(keyID, now(), keysUsable):
		c.fetching.Lock()
	case !c.fetching.TryLock():
		// One request waits for a slow provider; the rest go on with the keys at hand.
		return set, nil
	}
	defer c.fetching.Unlock()

	if !c.current.Load().holds(keyID, now(), keysFresh) && now().Sub(c.missed) >= fetchPause {
		// Other requests rely on the result, so this one's client cannot cancel it.
		c.failure = c.fetch(context.WithoutCancel(ctx), now())
		if !c.current.Load().holds(keyID, now(), keysFresh) {
			c.missed = now()
		}
		if c.failure != nil {
			c.logger.WarnContext(ctx, "cannot fetch the identity provider's keys", "issuer", c.issuer, "cause", c.failure)
		}
	}
	set = c.current.Load()
	if set == nil || now().Sub(set.fetched) >= keysUsable {
		return nil, fmt.Errorf("no keys of %s: %w", c.issuer, c.failure)
	}
	return set, nil
}

func (c *keyCache) fetch(ctx context.Context, now time.Time) error {
	endpoints, err := Discover(ctx, c.issuer)
	if err != nil {
		return err
	}
	text, err := Get(ctx, endpoints.Keys)
	if err != nil {
		return fmt.Errorf("jwks_uri: %w", err)
	}
	// A key of a type that jwx does not know is no reason to drop the others.
	keys, err := jwk.Parse(text, jwk.WithIgnoreParseError(true))
	if err != nil {
		return fmt.Errorf("jwks_uri: %w", err)
	}
	if keys.Len() == 0 {
		return fmt.Errorf("%s holds no key", endpoints.Keys)
	}
	c.current.Store(&keySet{issuer: endpoints.Issuer, keys: keys, fetched: now})
	return nil
}

func (s *keySet) holds(keyID string, now time.Time, maxAge time.Duration) bool {
	return s != nil && now.Sub(s.fetched) < maxAge && len(s.signingKeys(keyID)) > 0
}

// signingKeys gives the candidates for a token's key id; with no id, that is all of them.
func (s *keySet) signingKeys(keyID string) []jwk.Key {
	var found []jwk.Key
	for i := range s.keys.Len() {
		if key, _ := s.keys.Key(i); key.KeyUsage() != string(jwk.ForEncryption) && (keyID == "" || key.KeyID() == keyID) {
			found = append(found, key)
		}
	}
	return found
}
