package render

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
)

// Each file pair in layouts.txtar is a reply and how it looks on a page of 80 columns.
func TestLayouts(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/layouts.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for i := 0; i < len(archive.Files); i += 2 {
		reply, want := archive.Files[i], string(archive.Files[i+1].Data)
		p := &Page{width: 80}
		if strings.HasPrefix(reply.Name, "listing") {
			err = p.Listing(reply.Data, Layout{Numbered: true})
		} else if strings.HasPrefix(reply.Name, "why") {
			err = p.Why(reply.Data)
		} else {
			err = p.Detail(reply.Data)
		}
		if diff := cmp.Diff(want, p.String()); err != nil || diff != "" {
			t.Errorf("%s: %v (-want +got):\n%s\n%s", reply.Name, err, diff, p)
		}
	}
}

func TestEscapesAreShownAsTextWhereverTheyStand(t *testing.T) {
	const hostile = `a\u001b]0;x\u0007\u009b2J\r\u202eb`
	reply := json.RawMessage(strings.ReplaceAll(`{"summary":"X","X":"X","next_cursor":"X","patch":{"X":"`+"\u009b\u202e"+`"},
		"text":"X\nX","next":{"root":"X","id":"X"},"rows":[{"X":"X","list":["X"],"rows":[{"X":{"X":"X"}}]}],
		"coverage":{"missing":[{"cluster":"X","cause":"X"}]},"hints":[{"code":"X","did_you_mean":["X"]}],
		"suspects":[{"name":"X","why":"X","by":"X","via":["X"]}],"paths":[{"name":"X","why":"X","next":[{"edge":"X"}]}],
		"facets":[{"name":"X","values":["X"]}]}`, "X", hostile))
	var out strings.Builder
	term := &Terminal{Out: &out, Err: &out}
	p := term.NewPage()
	for _, err := range []error{
		p.Listing(reply, Layout{}), p.Detail(reply), p.Why(reply), p.Schema(reply), term.PrintPage(p), term.PrintJSON(reply), term.PrintYAML(reply), term.PrintCSV(reply, nil),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	term.Notef("%s", "\x1b[2J")
	if strings.ContainsAny(out.String(), "\x1b\a\u009b\r\u202e") || !strings.Contains(out.String(), `a\x1b]0;x\a\u009b2J\r\u202eb`) {
		t.Errorf("%q", out.String())
	}
}

func TestJSONMeansTheSameAfterEscaping(t *testing.T) {
	const text = "é \u009b \u202e \U000e0001 <&>"
	var out strings.Builder
	var got string
	if err := (&Terminal{Out: &out}).PrintJSON(text); err != nil || json.Unmarshal([]byte(out.String()), &got) != nil || got != text {
		t.Errorf("%s reads back as %q: %v", &out, got, err)
	}
}
