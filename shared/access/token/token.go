// Package token issues and checks Rollcall's own bearer tokens. A token is shown once, and only
// its hash is stored.
package token

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/storage/store"
)

// Prefix starts every token, which tells it from a login and lets secret scanners find it.
const Prefix = "rollcall_"

const (
	format   = 1
	idLength = 12
	// An expired token stays listed for a while, so that its owner can see why it stopped working.
	keptAfterExpiry = 7 * 24 * time.Hour
	// lastUseStep spares most calls a write.
	lastUseStep = 5 * time.Minute
)

var (
	shape   = regexp.MustCompile(`^` + Prefix + `(` + tenant.DefaultID + `|[a-z2-7]{16})_([a-z2-7]{12})_[a-z2-7]{52}$`)
	idShape = regexp.MustCompile(`^[a-z2-7]{12}$`)
)

var (
	// ErrRefused wraps the reason why a token does not work. The reason never holds the secret.
	ErrRefused = errors.New("token refused")
	// ErrNotFound is an id that names no token of the tenant.
	ErrNotFound = errors.New("no such token")
)

// Token is all that is known of a token but its secret.
type Token struct {
	ID string `json:"id"`
	Spec
	Created time.Time `json:"created"`
	// LastUsed is right to within five minutes.
	LastUsed time.Time `json:"last_used,omitzero"`
}

// Minted is a new token with its secret.
type Minted struct {
	Token
	Secret string `json:"token"`
}

type record struct {
	Format int    `json:"format"`
	Hash   []byte `json:"hash"`
	Token
}

// Caller is who calls with this token.
func (t Token) Caller(owner tenant.Tenant) auth.Caller {
	caller := auth.Caller{
		Tenant: owner.ID, Credential: t.ID, Subject: t.Name, Person: t.Person, PersonName: t.PersonName,
		Scopes: t.Scopes, Roles: []auth.Role{t.Role}, Groups: t.Groups, Narrow: t.Narrow, Source: t.Source, Expires: t.Expires,
	}
	if t.Kind == Personal {
		caller.Subject = t.Owner()
	}
	if roles := owner.Settings.RolesOf(t.Groups); t.FollowsGroups && !slices.Contains(roles, auth.Admin) {
		caller.Roles, caller.Scopes = roles, auth.UsableScopes(t.Scopes, roles)
	}
	return caller
}

// Mint stores a new token. Whether anyone may ask for it is decided by package admin.
func Mint(ctx context.Context, s *store.Store, spec Spec, now time.Time) (Minted, error) {
	now = now.UTC().Truncate(time.Second)
	id := strings.ToLower(rand.Text()[:idLength])
	spec = spec.withDefaults(id, now)
	if err := spec.validate(now); err != nil {
		return Minted{}, err
	}
	minted := Minted{
		Token:  Token{ID: id, Spec: spec, Created: now},
		Secret: Prefix + s.Tenant() + "_" + id + "_" + strings.ToLower(rand.Text()+rand.Text()),
	}
	value, err := json.Marshal(record{Format: format, Hash: hash(minted.Secret), Token: minted.Token})
	if err != nil {
		return Minted{}, err
	}
	return minted, s.Swap(ctx, store.Item{Key: tokenKey(s, id), Value: value, Version: 1, Expires: minted.keptUntil()}, 0)
}

// Check finds a working token and its tenant with one read, and now and then notes the use.
// Nothing is cached, so a revocation holds from the next request.
func Check(ctx context.Context, open store.Opener, secret string, now time.Time) (Token, tenant.Tenant, error) {
	refuse := func(format string, args ...any) (Token, tenant.Tenant, error) {
		return Token{}, tenant.Tenant{}, fmt.Errorf("%w: %s", ErrRefused, fmt.Sprintf(format, args...))
	}
	parts := shape.FindStringSubmatch(secret)
	if parts == nil {
		return refuse("it is cut short or malformed")
	}
	tenantID, id := parts[1], parts[2]
	s, err := open(ctx, tenantID)
	if err != nil {
		return Token{}, tenant.Tenant{}, err
	}
	items, err := s.Get(ctx, tokenKey(s, id), lastUseKey(s, id), tenant.Key(s))
	if err != nil {
		return Token{}, tenant.Tenant{}, err
	}
	records, err := decode(s, items)
	if err != nil {
		return Token{}, tenant.Tenant{}, err
	}
	owner, err := tenant.FromItems(s, items)
	switch {
	case errors.Is(err, tenant.ErrNotFound), owner.Deleting:
		return refuse("tenant %s does not exist", tenantID)
	case err != nil:
		return Token{}, tenant.Tenant{}, err
	case len(records) == 0:
		return refuse("id %s is unknown or revoked", id)
	case subtle.ConstantTimeCompare(records[0].Hash, hash(secret)) != 1:
		return refuse("the secret of id %s is wrong", id)
	case records[0].Expired(now):
		return refuse("id %s expired at %s", id, records[0].Expires.Format(time.RFC3339))
	}
	found := records[0].Token
	if now.Sub(found.LastUsed) >= lastUseStep {
		// A note that fails is tried again at the next call, and is no reason to refuse this one.
		_ = s.Put(ctx, store.Item{Key: lastUseKey(s, id), Version: now.Unix(), Expires: found.keptUntil()})
	}
	return found, owner, nil
}

// IDOf gives the id inside a token, and anything else as it is. A leaked token is often all that its finder has.
func IDOf(text string) string {
	if parts := strings.Split(text, "_"); len(parts) > 2 && parts[0]+"_" == Prefix {
		return parts[2]
	}
	return text
}

// Get returns one token, or ErrNotFound.
func Get(ctx context.Context, s *store.Store, id string) (Token, error) {
	if !idShape.MatchString(id) {
		// What was given may be a whole secret, so it is not repeated.
		return Token{}, fmt.Errorf("%w: an id is %d letters and digits", ErrNotFound, idLength)
	}
	items, err := s.Get(ctx, tokenKey(s, id), lastUseKey(s, id))
	if err != nil {
		return Token{}, err
	}
	records, err := decode(s, items)
	if err != nil {
		return Token{}, err
	}
	if len(records) == 0 {
		return Token{}, fmt.Errorf("%w: %s", ErrNotFound, id)
	}
	return records[0].Token, nil
}

// List returns a tenant's tokens, oldest first.
func List(ctx context.Context, s *store.Store) ([]Token, error) {
	items, err := s.Query(ctx, store.Range{Partition: s.Partition(store.Tokens, "")})
	if err != nil {
		return nil, err
	}
	uses, err := s.Query(ctx, store.Range{Partition: s.Partition(store.Limits, ""), Prefix: lastUseKey(s, "").Sort})
	if err != nil {
		return nil, err
	}
	records, err := decode(s, append(items, uses...))
	if err != nil {
		return nil, err
	}
	tokens := make([]Token, len(records))
	for i, r := range records {
		tokens[i] = r.Token
	}
	slices.SortStableFunc(tokens, func(a, b Token) int { return a.Created.Compare(b.Created) })
	return tokens, nil
}

// Revoke ends tokens for good.
func Revoke(ctx context.Context, s *store.Store, ids ...string) error {
	var keys []store.Key
	for _, id := range ids {
		keys = append(keys, tokenKey(s, id), lastUseKey(s, id))
	}
	return s.Delete(ctx, keys...)
}

// decode picks the tokens out of items and joins them with their last use.
func decode(s *store.Store, items []store.Item) ([]record, error) {
	versions := make(map[store.Key]int64, len(items))
	for _, item := range items {
		versions[item.Key] = item.Version
	}
	var records []record
	for _, item := range items {
		if item.Key != tokenKey(s, item.Sort) {
			continue
		}
		var r record
		if err := json.Unmarshal(item.Value, &r); err != nil {
			return nil, fmt.Errorf("reading token %s: %w", item.Sort, err)
		}
		// A newer format may hold a limit that this build would not enforce.
		if r.Format > format {
			return nil, fmt.Errorf("token %s has format %d, and this build reads up to %d", item.Sort, r.Format, format)
		}
		if second, ok := versions[lastUseKey(s, r.ID)]; ok {
			r.LastUsed = time.Unix(second, 0).UTC()
		}
		records = append(records, r)
	}
	return records, nil
}

func (t Token) keptUntil() time.Time {
	if t.Expires.IsZero() {
		return time.Time{}
	}
	return t.Expires.Add(keptAfterExpiry)
}

// hash needs no salt or stretching, because a secret is 260 random bits.
func hash(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

func tokenKey(s *store.Store, id string) store.Key { return s.Key(store.Tokens, id) }

// lastUseKey is in another class, so that whatever checks tokens needs no right to write them,
// and noting a use cannot bring a revoked token back.
func lastUseKey(s *store.Store, id string) store.Key { return s.Key(store.Limits, "used#"+id) }
