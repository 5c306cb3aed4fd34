// Package oidc verifies the access tokens of a company's identity provider. It is the only user of jwx.
package oidc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/lestrrat-go/jwx/v2/jwa"
	"github.com/lestrrat-go/jwx/v2/jwk"
	"github.com/lestrrat-go/jwx/v2/jws"
	"github.com/lestrrat-go/jwx/v2/jwt"

	"github.com/rollcall/rollcall/shared/access/tenant"
)

// clockSkew is allowed between the provider's clock and ours.
const clockSkew = 30 * time.Second

// algorithms are asymmetric: with a shared secret, whoever can check a token can also make one.
var algorithms = []jwa.SignatureAlgorithm{
	jwa.RS256, jwa.RS384, jwa.RS512, jwa.PS256, jwa.PS384, jwa.PS512, jwa.ES256, jwa.ES384, jwa.ES512, jwa.EdDSA,
}

// ErrRefused wraps the reason why a token is no good. The reason never holds the token.
// Any other error of Verify means that the provider's keys could not be had.
var ErrRefused = errors.New("login refused")

// ErrExpired comes with ErrRefused for a login that the provider did sign, and that its client can renew.
var ErrExpired = errors.New("it is expired or not yet valid")

func refuse(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrRefused, fmt.Sprintf(format, args...))
}

// Verifier checks tokens against the keys of configured issuers. Nothing in a token chooses where keys come from.
type Verifier struct {
	now    func() time.Time
	logger *slog.Logger

	mu     sync.Mutex
	caches map[string]*keyCache
}

// NewVerifier makes a Verifier that has fetched nothing yet.
func NewVerifier(now func() time.Time, logger *slog.Logger) *Verifier {
	return &Verifier{now: now, logger: logger, caches: map[string]*keyCache{}}
}

// Verify checks a token's signature, issuer, times and audience, and reads who it stands for.
func (v *Verifier) Verify(ctx context.Context, provider tenant.Provider, token string) (Identity, error) {
	// jwx's own errors can quote the token, so they are not passed on.
	message, err := jws.Parse([]byte(token), jws.WithCompact())
	if err != nil {
		return Identity{}, refuse("it is neither a Rollcall token nor a signed JWT")
	}
	header := message.Signatures()[0].ProtectedHeaders()
	if !slices.Contains(algorithms, header.Algorithm()) {
		return Identity{}, refuse("the algorithm %.20q is not allowed", header.Algorithm())
	}
	if len(header.Critical()) > 0 {
		return Identity{}, refuse("it has critical header extensions")
	}
	set, err := v.cache(provider.Issuer).get(ctx, header.KeyID(), v.now)
	if err != nil {
		return Identity{}, err
	}
	keys := set.signingKeys(header.KeyID())
	if len(keys) == 0 {
		return Identity{}, refuse("%s has no key %.64q; the token may be another issuer's", set.issuer, header.KeyID())
	}
	if !slices.ContainsFunc(keys, func(key jwk.Key) bool { return signed(token, header.Algorithm(), key) }) {
		return Identity{}, refuse("the signature is wrong")
	}

	var all claims
	standard := jwt.New()
	if json.Unmarshal(message.Payload(), &all) != nil || json.Unmarshal(message.Payload(), standard) != nil {
		return Identity{}, refuse("its claims are malformed")
	}
	if standard.Issuer() != set.issuer {
		return Identity{}, refuse("the issuer is %.200q, not %q", standard.Issuer(), set.issuer)
	}
	if standard.Expiration().Unix() <= 0 {
		return Identity{}, refuse("it has no expiry")
	}
	if err := jwt.Validate(standard, jwt.WithClock(jwt.ClockFunc(v.now)), jwt.WithAcceptableSkew(clockSkew)); err != nil {
		return Identity{}, fmt.Errorf("%w: %w: %w", ErrRefused, ErrExpired, err)
	}
	if err := checkAudience(provider.Audience, standard.Audience(), all); err != nil {
		return Identity{}, err
	}
	return identify(provider, all, standard.Expiration())
}

func signed(token string, algorithm jwa.SignatureAlgorithm, key jwk.Key) bool {
	if stated := key.Algorithm().String(); stated != "" && stated != algorithm.String() {
		return false
	}
	_, err := jws.Verify([]byte(token), jws.WithCompact(), jws.WithKey(algorithm, key))
	return err == nil
}

func checkAudience(want string, audience []string, all claims) error {
	// Cognito marks each token's use, and names only the client unless a resource was asked for.
	switch use := all.text("token_use"); {
	case use != "" && use != "access":
		return refuse("it is not an access token")
	case use != "" && len(audience) == 0:
		audience = []string{all.text("client_id")}
	}
	if !slices.Contains(audience, want) {
		return refuse("the audience is %.200q, not %q", audience, want)
	}
	return nil
}

func (v *Verifier) cache(issuer string) *keyCache {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.caches[issuer] == nil {
		v.caches[issuer] = &keyCache{issuer: issuer, logger: v.logger}
	}
	return v.caches[issuer]
}
