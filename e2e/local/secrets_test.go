package local

import (
	"bytes"
	"database/sql"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/rollcall/rollcall/e2e/internal/fleet"
	"github.com/rollcall/rollcall/e2e/internal/rig"
	"github.com/rollcall/rollcall/e2e/node"
	"github.com/rollcall/rollcall/shared/storage/store/sqlite"
)

// everyReply reads every row of every root with all its facets, and each detail of the planted workloads.
func everyReply(t *testing.T, s served, truth fleet.Truth) (replies []string) {
	for _, root := range rootNames(t, s.rest(t, http.MethodGet, "/v1/schema", nil)) {
		text := s.rest(t, http.MethodGet, "/v1/schema/"+root, nil)
		description := rig.Decode[struct {
			Facets   []struct{ Name string }
			Expands  []string
			Required []string
			Examples []struct{ Where json.RawMessage }
		}](t, text)
		replies = append(replies, text)
		request := struct {
			From   string          `json:"from"`
			Where  json.RawMessage `json:"where"`
			Select []string        `json:"select"`
			Expand []string        `json:"expand"`
			Limit  int             `json:"limit"`
			Cursor string          `json:"cursor"`
		}{From: root, Expand: description.Expands, Limit: 500}
		for _, facet := range description.Facets {
			request.Select = append(request.Select, facet.Name)
		}
		if len(description.Required) > 0 {
			request.Where = description.Examples[0].Where
		}
		for more := true; more; more = request.Cursor != "" {
			arguments, _ := json.Marshal(request)
			page := s.query(t, string(arguments))
			replies = append(replies, page)
			request.Cursor = rig.Decode[struct {
				Next string `json:"next_cursor"`
			}](t, page).Next
		}
	}
	var calls []node.ToolCall
	for _, planted := range truth.Planted {
		for _, detail := range []string{"summary", "health", "spec", "drift"} {
			calls = append(calls, node.ToolCall{Name: "fetch", Arguments: fmt.Sprintf(`{"root":"resource","id":"%s/%s","cluster":%q,"detail":%q}`,
				strings.ToLower(planted.Kind), planted.Name, planted.Cluster, detail)})
		}
	}
	return append(replies, answers(t, s.mcp(), calls...)...)
}

func checkSecrets(t *testing.T, s served, truth fleet.Truth) {
	replies := everyReply(t, s, truth)
	for place, text := range map[string]string{"a reply": strings.Join(replies, "\n"), "the log": s.Output(), "the store": storedText(t, s.data)} {
		if !strings.Contains(text, truth.Injection[:30]) && place != "the log" {
			t.Errorf("%s does not hold the fleet, so the search proves nothing", place)
		}
		for site, canary := range truth.Canaries {
			if strings.Contains(text, canary) || strings.Contains(text, base64.RawStdEncoding.EncodeToString([]byte(canary[:len(canary)/3*3]))) {
				t.Errorf("the secret planted in %s is in %s", site, place)
			}
		}
	}
	marked := 0
	for _, reply := range replies {
		trusted, untrusted := occurrences(rig.Decode[any](t, reply), truth.Injection[:30], false)
		if marked += untrusted; trusted > 0 {
			t.Errorf("the planted instruction stands outside untrusted_content in %.2000s", reply)
		}
	}
	if marked == 0 {
		t.Error("no reply holds the planted instruction, so the search proves nothing")
	}
}

// occurrences counts the strings that hold needle, outside and inside objects marked as untrusted.
func occurrences(value any, needle string, marked bool) (trusted, untrusted int) {
	var children []any
	switch value := value.(type) {
	case string:
		if strings.Contains(value, needle) && marked {
			return 0, 1
		} else if strings.Contains(value, needle) {
			return 1, 0
		}
	case []any:
		children = value
	case map[string]any:
		marked = marked || value["untrusted_content"] == true
		children = slices.Collect(maps.Values(value))
	}
	for _, child := range children {
		outside, inside := occurrences(child, needle, marked)
		trusted, untrusted = trusted+outside, untrusted+inside
	}
	return trusted, untrusted
}

// storedText is every file of a data folder, and every zstd frame in the store's values unpacked:
// a search of compressed bytes could not fail.
func storedText(t *testing.T, dir string) string {
	var text strings.Builder
	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		text.Write(content)
	}
	db, err := sql.Open("sqlite", filepath.Join(dir, sqlite.FileName))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	var values []byte
	if err := db.QueryRow("SELECT group_concat(hex(value), '') FROM items").Scan(&values); err != nil {
		t.Fatal(err)
	}
	values, _ = hex.DecodeString(string(values))
	decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
	defer decoder.Close()
	const magic = "\x28\xb5\x2f\xfd"
	for frame := range bytes.SplitSeq(values, []byte(magic)) {
		// What follows a frame is an error to the decoder, after it has given the frame.
		_ = decoder.Reset(io.MultiReader(strings.NewReader(magic), bytes.NewReader(frame)))
		_, _ = decoder.WriteTo(&text)
	}
	return text.String()
}
