package engine

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/column"
)

var now = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

type cells []map[string]column.Cell

func (c cells) Len() int { return len(c) }

func (c cells) Column(name string) *column.Column {
	return column.Build(len(c), func(row int) column.Cell { return c[row][name] })
}

var things = &Schema{
	Name: "thing",
	Facets: []Facet{
		{Name: ID, Type: String}, {Name: "cluster", Type: String}, {Name: "status", Type: Enum, Values: []string{"Bad", "Slow", "Good"}},
		{Name: "cpu", Type: CPU}, {Name: "memory", Type: Memory}, {Name: "time", Type: Time}, {Name: "version", Type: Version},
		{Name: "flag", Type: Boolean}, {Name: "size", Type: Number, Synonyms: []string{"weight"}}, {Name: "tags", Type: List}, {Name: "zones", Type: List},
		{Name: "message", Type: String, Untrusted: true, Optional: true}, {Name: Labels, Type: List, Hidden: true},
	},
	Default: []string{ID},
	Key:     []string{ID},
	Search:  []string{ID, "message"},
}

var three = cells{
	{
		ID: "sa", "cluster": "seu", "status": "sGood", "cpu": column.Number(1500), "memory": column.Number(3 << 29), "flag": column.True,
		"time": column.Time(now.Add(-time.Hour)), "version": "sv1.9.12", "tags": column.List("x", "y"), Labels: column.List("app=web", "blank="),
	},
	{
		ID: "sb", "cluster": "sus", "status": "sBad", "cpu": column.Number(100), "memory": column.Number(500_000_000), "flag": column.False,
		"time": column.Time(now.AddDate(0, 0, -3)), "version": "sv1.30.2-eks-1", "tags": column.List(), "message": "sA probe failed",
	},
	{ID: "sc", "cluster": "sus", "status": "sGood", "message": "sc failed"},
}

func ask(s *Schema, rows Rows, text string) (Result, error) {
	request, err := query.Decode([]byte(text))
	if err != nil {
		return Result{}, err
	}
	plan, err := s.Plan(request, now)
	if err != nil {
		return Result{}, err
	}
	return plan.Run(rows, RunOptions{})
}

func answer(t *testing.T, rows Rows, arguments string) Result {
	t.Helper()
	result, err := ask(things, rows, `{"from":"thing",`+arguments+`}`)
	if err != nil {
		t.Fatalf("%s: %v", arguments, err)
	}
	return result
}

func TestValuesAreReadByTheirType(t *testing.T) {
	for arguments, want := range map[string]string{
		`"filter":"cpu=1.5"`:                               "a",
		`"where":{"cpu":0.1}`:                              "b",
		`"filter":"cpu<250m"`:                              "b",
		`"filter":"memory=1.5Gi"`:                          "a",
		`"filter":"memory=500M"`:                           "b",
		`"filter":"time>-2h"`:                              "a",
		`"filter":"time>now-3d1h,time<-1D"`:                "b",
		`"filter":"time=2026-03-01 12:00:00+01:00"`:        "a",
		`"filter":"time<+14d,time>now-1d"`:                 "a",
		`"filter":"time>+1h"`:                              "",
		`"filter":"time<2026-03-01"`:                       "b",
		`"filter":"version>1.10"`:                          "b",
		`"filter":"version=1.30"`:                          "b",
		`"filter":"version<=v1.9"`:                         "a",
		`"filter":"version>1.30"`:                          "",
		`"filter":"version=1.30.2-eks-2"`:                  "",
		`"filter":"status=bAD"`:                            "b",
		`"filter":"cluster=EU"`:                            "",
		`"filter":"flag"`:                                  "a",
		`"filter":"!flag"`:                                 "b",
		`"where":{"flag":{"exists":false}}`:                "c",
		`"filter":"tags!=x"`:                               "b",
		`"filter":"!tags"`:                                 "bc",
		`"filter":"label.app=web,label.blank"`:             "a",
		`"order_by":"version desc"`:                        "bac",
		`"order_by":"version"`:                             "abc",
		`"order_by":"status"`:                              "bac",
		`"search":"C FAILED"`:                              "c",
		`"search":"failed"`:                                "bc",
		`"where":{"cluster":[]}`:                           "",
		`"where":{"any_of":["cluster=eu",{"flag":false}]}`: "ab",
	} {
		got := ""
		for _, row := range answer(t, three, arguments).Shown {
			got += three[row][ID].Text()
		}
		if got != want {
			t.Errorf("%s gave %q, want %q", arguments, got, want)
		}
	}
}

func TestReplies(t *testing.T) {
	for arguments, want := range map[string]string{
		`"filter":"id=c","select":["cpu","message"]`:                         `{"rows":[{"id":"c","cpu":null,"untrusted_content":true,"message":"c failed"}],"total":1}`,
		`"filter":"cluster=eu,memory>1Gi"`:                                   `{"rows":[{"id":"a","memory":"1536Mi"}],"total":1}`,
		`"aggregate":{"op":"count"},"filter":"id=a"`:                         `{"rows":[{"count":1}],"total":1}`,
		`"aggregate":{"group_by":"tags"}`:                                    `{"rows":[{"tags":null,"count":2},{"tags":"x","count":1},{"tags":"y","count":1}],"total":3}`,
		`"aggregate":{"op":"max","field":"version"},"filter":"id!=c"`:        `{"rows":[{"max":"v1.30.2-eks-1"}],"total":1}`,
		`"aggregate":{"op":"sum","field":"cpu"}`:                             `{"rows":[{"sum":"1600m"}],"total":1,"hints":[{"code":"unknown_left_out","field":"cpu","count":1,"clusters":["us"],"message":"left out because their cpu is not known"}]}`,
		`"filter":"status=Slow"`:                                             `{"rows":[],"total":0,"hints":[{"code":"unknown_value","field":"status","value":"Slow","message":"a valid value, which no row has now"}]}`,
		`"filter":"cluster in (eu,uss)"`:                                     `{"rows":[{"id":"a","cluster":"eu"}],"total":1,"hints":[{"code":"unknown_value","field":"cluster","value":"uss","did_you_mean":["us"]}]}`,
		`"filter":"cluster=eu,status=Bad"`:                                   `{"rows":[],"total":0,"hints":[{"code":"no_match","message":"none of 3 meets every term; each alone matches: cluster 1, status 1"}]}`,
		`"filter":"label.appp=web"`:                                          `{"rows":[],"total":0,"hints":[{"code":"unknown_label","field":"label.appp","did_you_mean":["label.app"],"message":"no row has this label"}]}`,
		`"filter":"message=c faild"`:                                         `{"rows":[],"total":0,"hints":[{"code":"no_match","message":"none of 3 meets every term; each alone matches: message 0"}]}`,
		`"aggregate":{"group_by":"message"},"filter":"id=c"`:                 `{"rows":[{"untrusted_content":true,"message":"c failed","count":1}],"total":1}`,
		`"aggregate":{"op":"count_distinct","field":"tags"},"filter":"id=a"`: `{"rows":[{"count_distinct":2}],"total":1}`,
	} {
		if got := string(answer(t, three, arguments).JSON()); got != want {
			t.Errorf("%s\n got %s\nwant %s", arguments, got, want)
		}
	}
}

func TestMistakesAreCorrected(t *testing.T) {
	for arguments, want := range map[string]string{
		`"filter":"weight>1"`:                               "unknown_field size",
		`"where":{"size desc":1}`:                           "unknown_field size",
		`"select":["labels"]`:                               "unknown_field label.<key>",
		`"filter":"labels.app=x"`:                           "unknown_field label.app",
		`"order_by":"sise"`:                                 "unknown_field size",
		`"order_by":"zone"`:                                 "unknown_field ",
		`"filter":"clustr>1"`:                               "unknown_field ",
		`"aggregate":{"op":"sum","field":"clustr"}`:         "unknown_field ",
		`"filter":"cluster>a"`:                              "invalid_operator ",
		`"filter":"size=many"`:                              "invalid_value ",
		`"filter":"memory>512m"`:                            "invalid_value ",
		`"filter":"memory>1e999999999"`:                     "invalid_value ",
		`"filter":"time>2h"`:                                "invalid_value ",
		`"filter":"time>2026-03-01T10:00:00"`:               "invalid_value ",
		`"filter":"time>03/01/2026"`:                        "invalid_value ",
		`"expand":["pods"]`:                                 "invalid_value ",
		`"cursor":"AAAA"`:                                   "invalid_value ",
		`"order_by":"message"`:                              "invalid_query ",
		`"aggregate":{"op":"sum","field":"cluster"}`:        "invalid_operator ",
		`"aggregate":{"group_by":"id"},"order_by":"counts"`: "unknown_field count",
	} {
		_, err := ask(things, three, `{"from":"thing",`+arguments+`}`)
		typed, _ := errors.AsType[*query.Error](err)
		if typed == nil || string(typed.Code)+" "+query.Join(typed.DidYouMean) != want {
			t.Errorf("%s: got %+v, want %s", arguments, typed, want)
		}
	}
}

func TestRepliesFitTheirSizeAndLoseNoRow(t *testing.T) {
	var rows cells
	for i := range 700 {
		rows = append(rows, map[string]column.Cell{ID: column.Text(fmt.Sprint(i)), "message": column.Text(strings.Repeat("é", i%150))})
	}
	for limit, size := range map[int]int{0: query.ReplyBytes, query.MaxLimit: query.LargeReplyBytes} {
		seen, cursor := map[uint32]bool{}, ""
		for more := true; more; more = cursor != "" {
			page := answer(t, rows, fmt.Sprintf(`"select":["message"],"limit":%d,"cursor":%q`, limit, cursor))
			if got := len(page.JSON()); got > size || page.NextCursor != "" && got < size-500 {
				t.Fatalf("a page has %d bytes, want just under %d", got, size)
			}
			for _, row := range page.Shown {
				seen[row] = true
			}
			cursor = page.NextCursor
		}
		if len(seen) != len(rows) {
			t.Errorf("limit %d: paging gave %d of %d rows", limit, len(seen), len(rows))
		}
	}
}

func TestARowTooLargeIsShortenedAndSaysSo(t *testing.T) {
	tags := strings.Fields(strings.Repeat(strings.Repeat("t", 60)+" ", 400))
	var row struct {
		Tags    []string
		Omitted int `json:"tags_omitted"`
	}
	page := answer(t, cells{{ID: "sa", "tags": column.List(tags...)}}, `"select":["tags"]`)
	if err := json.Unmarshal(page.Rows[0], &row); err != nil || row.Omitted == 0 || len(row.Tags)+row.Omitted != 400 || len(page.JSON()) > query.ReplyBytes {
		t.Errorf("%d tags and %d omitted in %d bytes: %v", len(row.Tags), row.Omitted, len(page.JSON()), err)
	}
}

func TestGroupingByListsIsBounded(t *testing.T) {
	numbers := func(n int) (items []string) {
		for i := range n {
			items = append(items, fmt.Sprint(i))
		}
		return items
	}
	const perRow = 10 * 100
	rows := make(cells, MaxGroupedRows/perRow+1)
	for i := range rows {
		rows[i] = map[string]column.Cell{"tags": column.List(numbers(10)...), "zones": column.List(numbers(100)...)}
	}
	const grouped = `"aggregate":{"group_by":"tags,zones"}`
	if got := answer(t, rows[1:], grouped).Total; got != perRow {
		t.Errorf("at the limit: %d groups, want %d", got, perRow)
	}
	if _, err := ask(things, rows, `{"from":"thing",`+grouped+`}`); err == nil || !strings.HasPrefix(err.Error(), "limit_exceeded") {
		t.Errorf("past the limit: %v", err)
	}
}

func FuzzQuery(f *testing.F) {
	for _, seed := range []string{
		`"where":{"cpu":{"gt":"1e3"},"any_of":[{"tags":["x"]},"time>-1w"]},"order_by":"version desc","limit":1`,
		`"aggregate":{"op":"avg","field":"memory","group_by":["tags","label.app"]}`, `"search":"a b","filter":"version^=1,!flag"`,
	} {
		f.Add(seed, "")
	}
	f.Add(`"limit":1`, "AQ")
	f.Fuzz(func(t *testing.T, arguments, cursor string) {
		result, err := ask(things, three, fmt.Sprintf(`{"from":"thing","cursor":%s,%s}`, query.Marshal(cursor), arguments))
		if _, typed := errors.AsType[*query.Error](err); err != nil && !typed || err == nil && !json.Valid(result.JSON()) {
			t.Fatalf("got %s, %v", result.JSON(), err)
		}
	})
}

func FuzzCursor(f *testing.F) {
	f.Add([]byte("\x02sa\x00"))
	f.Add([]byte("\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01"))
	f.Fuzz(func(t *testing.T, keys []byte) {
		prefix := fingerprint(query.Request{})
		got, err := decodeCursor(encodeCursor(append(prefix, keys...), nil, 0), prefix, 2)
		if err == nil && (len(got) != 2 || len(got[0])+len(got[1]) > len(keys)-2) {
			t.Fatalf("%q gave %q", keys, got)
		}
	})
}
