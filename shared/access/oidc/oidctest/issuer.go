// Package oidctest is an issuer that signs whatever claims a test wants. It uses no JWT library,
// so that the verifier is checked against the format and not against itself.
package oidctest

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// Issuer serves discovery and one key on loopback.
type Issuer struct {
	URL string
	// Down makes it answer 503.
	Down atomic.Bool
	// KeyFetches counts the requests for its keys.
	KeyFetches atomic.Int64

	t        testing.TB
	mu       sync.Mutex
	key      *rsa.PrivateKey
	rotation int
}

// New starts an issuer whose URL ends in path.
func New(t testing.TB, path string) *Issuer {
	issuer := &Issuer{t: t}
	issuer.Rotate()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		issuer.mu.Lock()
		defer issuer.mu.Unlock()
		switch {
		case issuer.Down.Load():
			w.WriteHeader(http.StatusServiceUnavailable)
		case strings.HasSuffix(r.URL.Path, "/.well-known/openid-configuration"):
			_, _ = fmt.Fprintf(w, `{"issuer":%q,"jwks_uri":"http://%s/keys"}`, issuer.URL, r.Host)
		case r.URL.Path == "/keys":
			issuer.KeyFetches.Add(1)
			_, _ = fmt.Fprintf(w, `{"keys":[{"kty":"unheard-of"},{"kty":"RSA","use":"sig","kid":"key-%d","e":"AQAB","n":%q}]}`,
				issuer.rotation, Encode(issuer.key.N.Bytes()))
		default:
			w.WriteHeader(http.StatusNotFound)
		}
	}))
	t.Cleanup(server.Close)
	issuer.URL = server.URL + path
	return issuer
}

// Rotate replaces the key with one under a new id.
func (i *Issuer) Rotate() {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		i.t.Fatal(err)
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	i.key, i.rotation = key, i.rotation+1
}

// Sign makes an RS256 token from a JSON object of claims. It adds iss, and an exp in 2100, unless
// they are there; null leaves one out.
func (i *Issuer) Sign(claims string) string {
	payload := map[string]json.RawMessage{"iss": fmt.Appendf(nil, "%q", i.URL), "exp": []byte("4102444800")}
	if err := json.Unmarshal([]byte(claims), &payload); err != nil {
		i.t.Fatal(err)
	}
	for name, value := range payload {
		if string(value) == "null" {
			delete(payload, name)
		}
	}
	encoded, err := json.Marshal(payload)
	if err != nil {
		i.t.Fatal(err)
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	signed := Encode(fmt.Appendf(nil, `{"alg":"RS256","kid":"key-%d"}`, i.rotation)) + "." + Encode(encoded)
	digest := sha256.Sum256([]byte(signed))
	signature, err := rsa.SignPKCS1v15(nil, i.key, crypto.SHA256, digest[:])
	if err != nil {
		i.t.Fatal(err)
	}
	return signed + "." + Encode(signature)
}

// Encode spells one part of a token.
func Encode(part []byte) string { return base64.RawURLEncoding.EncodeToString(part) }
