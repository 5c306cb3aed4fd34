package console

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"strings"
)

var (
	//go:embed index.html
	pageTemplate []byte
	//go:embed assets
	assets embed.FS
)

// The system's own table may call a script text/plain, which browsers refuse to run as a module.
var contentTypes = map[string]string{
	".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8", ".svg": "image/svg+xml",
}

// files are the page and what it loads. An asset's address holds a digest of them all, so a
// browser keeps them for good and an upgrade still takes effect at the next load.
type files struct {
	page   []byte
	digest string
	// inlineScript is the policy's name for the page's one inline script.
	inlineScript string
}

func readFiles() files {
	all := sha256.New()
	// Embedded files cannot fail to be read.
	_ = fs.WalkDir(assets, ".", func(name string, _ fs.DirEntry, _ error) error {
		content, _ := assets.ReadFile(name)
		_, err := fmt.Fprintf(all, "%s %d %s", name, len(content), content)
		return err
	})
	digest := fmt.Sprintf("%.6x", all.Sum(nil))
	_, script, _ := bytes.Cut(pageTemplate, []byte("<script>"))
	script, _, _ = bytes.Cut(script, []byte("</script>"))
	scriptDigest := sha256.Sum256(script)
	return files{
		page: bytes.ReplaceAll(pageTemplate, []byte("DIGEST"), []byte(digest)), digest: digest,
		inlineScript: "'sha256-" + base64.StdEncoding.EncodeToString(scriptDigest[:]) + "'",
	}
}

// policy allows the console's own files, and calls to its own server and to the given origins.
// Trusted Types with no policy make every way of turning text into markup throw.
func (f files) policy(origins ...string) string {
	return strings.Join([]string{
		"default-src 'none'", "script-src 'self' " + f.inlineScript, "style-src 'self'", "img-src 'self'",
		strings.Join(append([]string{"connect-src 'self'"}, origins...), " "),
		"base-uri 'none'", "form-action 'none'", "frame-ancestors 'none'", "require-trusted-types-for 'script'", "trusted-types 'none'",
	}, "; ")
}

func (f files) serveAsset(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("name")
	content, err := assets.ReadFile("assets/" + name)
	if err != nil {
		noFile(w, r)
		return
	}
	// During an upgrade another version's page may ask. It gets an answer that is not kept.
	if r.PathValue("digest") == f.digest {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	w.Header().Set("Content-Type", contentTypes[path.Ext(name)])
	_, _ = w.Write(content)
}
