package login

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/rollcall/rollcall/shared/access/tenant"
)

const (
	format = 1
	// refreshMargin keeps a token from expiring on its way to the endpoint.
	refreshMargin = 30 * time.Second
)

// ErrNoSession is an endpoint that nobody has signed in to.
var ErrNoSession = errors.New("not signed in")

// Session is a login to one endpoint.
type Session struct {
	Format        int       `json:"format"`
	Base          string    `json:"endpoint"`
	ClientID      string    `json:"client_id"`
	TokenURL      string    `json:"token_url"`
	RevocationURL string    `json:"revocation_url,omitempty"`
	AccessToken   string    `json:"access_token"`
	RefreshToken  string    `json:"refresh_token,omitempty"`
	Expires       time.Time `json:"expires,omitzero"`
}

func (s *Session) take(granted *oauth2.Token) {
	s.AccessToken, s.RefreshToken, s.Expires = granted.AccessToken, cmp.Or(granted.RefreshToken, s.RefreshToken), granted.Expiry
}

func (s *Session) refresh(ctx context.Context) error {
	// Of x/oauth2's ways to ask for a token, only this one can send the resource with a refresh.
	request := clientcredentials.Config{
		ClientID: s.ClientID, TokenURL: s.TokenURL, AuthStyle: oauth2.AuthStyleInParams,
		EndpointParams: url.Values{"grant_type": {"refresh_token"}, "refresh_token": {s.RefreshToken}, "resource": {s.Base + "/mcp"}},
	}
	granted, err := request.Token(withClient(ctx))
	if err == nil {
		s.take(granted)
	}
	return err
}

// File is where one endpoint's session is kept, readable by the user alone.
type File struct {
	path string
	base string
}

// FileFor names an endpoint's file under a folder.
func FileFor(folder, base string) File {
	return File{path: filepath.Join(folder, "logins", fmt.Sprintf("%.12x.json", sha256.Sum256([]byte(base)))), base: base}
}

// Save replaces the session.
func (f File) Save(session Session) error {
	unlock, err := f.lock()
	if err != nil {
		return err
	}
	defer unlock()
	return f.write(session)
}

// AccessToken gives a token that works, refreshed if need be. It is a client.Credential.
func (f File) AccessToken(ctx context.Context) (string, error) {
	fresh := func(s Session) bool { return s.Expires.IsZero() || time.Until(s.Expires) > refreshMargin }
	if session, err := f.read(); err != nil || fresh(session) {
		return session.AccessToken, err
	}
	// Several editors may share the file, and providers end a login whose refresh token is used twice.
	unlock, err := f.lock()
	if err != nil {
		return "", err
	}
	defer unlock()
	session, err := f.read()
	if err != nil || fresh(session) {
		return session.AccessToken, err
	}
	err = errors.New("the provider gave no refresh token")
	if session.RefreshToken != "" {
		err = session.refresh(ctx)
	}
	switch {
	case err == nil:
		return session.AccessToken, f.write(session)
	case time.Now().Before(session.Expires):
		return session.AccessToken, nil
	}
	return "", fmt.Errorf("your login has expired; run 'rollcall login --server %s': %w", f.base, err)
}

// Forget deletes the session, and asks the provider to end it. The file is gone even if that fails.
func (f File) Forget(ctx context.Context) error {
	session, _ := f.read() // A damaged file is deleted all the same.
	if err := os.Remove(f.path); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w to %s", ErrNoSession, f.base)
	} else if err != nil {
		return err
	}
	if session.RefreshToken == "" || tenant.CheckURL(session.RevocationURL) != nil {
		return nil
	}
	form := url.Values{"client_id": {session.ClientID}, "token": {session.RefreshToken}, "token_type_hint": {"refresh_token"}}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, session.RevocationURL, strings.NewReader(form.Encode()))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := secretClient.Do(request)
	if err != nil {
		return fmt.Errorf("the login is deleted here, but the provider was not told: %w", err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the login is deleted here, but the provider answered HTTP %d", response.StatusCode)
	}
	return nil
}

func (f File) lock() (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(f.path), 0o700); err != nil {
		return nil, err
	}
	return lockedfile.MutexAt(f.path + ".lock").Lock()
}

func (f File) read() (Session, error) {
	text, err := os.ReadFile(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return Session{}, fmt.Errorf("%w to %s", ErrNoSession, f.base)
	}
	if err != nil {
		return Session{}, err
	}
	var session Session
	if json.Unmarshal(text, &session) != nil || session.Format > format || session.Base != f.base {
		return Session{}, fmt.Errorf("%s is damaged or from a newer release; run 'rollcall login --server %s'", f.path, f.base)
	}
	return session, nil
}

// write renames into place, because readers take no lock.
func (f File) write(session Session) error {
	session.Format = format
	text, err := json.Marshal(session)
	if err != nil {
		return err
	}
	if err := os.WriteFile(f.path+".new", text, 0o600); err != nil {
		return err
	}
	return os.Rename(f.path+".new", f.path)
}
