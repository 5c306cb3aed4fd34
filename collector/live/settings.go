package live

import (
	"fmt"
	"os"
	"strings"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// MinDigestKeyBytes keeps the key from being guessed along with the values that it hides.
const MinDigestKeyBytes = 16

// ParseLogLinks reads links that are written as NAME=TEMPLATE.
func ParseLogLinks(written []string) (links []snapshot.LogLink, err error) {
	for _, link := range written {
		name, template, _ := strings.Cut(link, "=")
		if name == "" || !strings.HasPrefix(template, "https://") && !strings.HasPrefix(template, "http://") {
			return nil, fmt.Errorf("the log link %q is not NAME=https://…", link)
		}
		links = append(links, snapshot.LogLink{Name: name, Template: template})
	}
	return links, nil
}

// ReadDigestKey reads the key that a tenant's collectors share. With no file there is no key.
func ReadDigestKey(file string) ([]byte, error) {
	if file == "" {
		return nil, nil
	}
	key, err := ReadSecret(file)
	if err != nil {
		return nil, fmt.Errorf("reading the digest key: %w", err)
	}
	if len(key) < MinDigestKeyBytes {
		return nil, fmt.Errorf("the digest key in %s has %d bytes, and needs at least %d", file, len(key), MinDigestKeyBytes)
	}
	return []byte(key), nil
}

// ReadSecret reads a file of one value, without what an editor or `echo` puts around it.
func ReadSecret(file string) (string, error) {
	content, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	secret := strings.Trim(string(content), "\ufeff \t\r\n")
	if secret == "" {
		return "", fmt.Errorf("%s is empty", file)
	}
	return secret, nil
}
