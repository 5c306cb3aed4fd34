package query

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func decode(t *testing.T, text string) Request {
	t.Helper()
	request, err := Decode([]byte(text))
	if err != nil {
		t.Fatalf("Decode(%.80s): %v", text, err)
	}
	return request
}

func codeOf(err error) Code {
	if typed, ok := errors.AsType[*Error](err); ok {
		return typed.Code
	}
	return ""
}

func TestEverySpellingOfARequestMeansTheSame(t *testing.T) {
	want := Request{
		From: "resource",
		Where: Where{Terms: []Term{
			{Field: "cluster", Op: In, Values: []string{"a", "b"}},
			{Field: "oom_killed", Op: Eq, Values: []string{"true"}},
			{Field: "restart_count", Op: Gt, Values: []string{"5"}},
		}},
		Select:  []string{"images", "team"},
		OrderBy: []Order{{"restart_count", true}},
		Limit:   5,
	}
	for name, text := range map[string]string{
		"plain": `{"from":"resource","where":{"cluster":["a","b"],"oom_killed":true,"restart_count":{"gt":5}},
			"select":["images","team"],"order_by":"restart_count desc","limit":5}`,
		"only scalars": `{"from":"resource","where":"{\"restart_count\":\"{\\\"gt\\\":5}\",\"cluster\":\"[\\\"a\\\",\\\"b\\\"]\",\"oom_killed\":\"true\"}",
			"select":"[\"images\",\"team\"]","order_by":"-restart_count","limit":"5"}`,
		"nulls": `{"from":"resource","where":{"team":null,"cluster":{"in":["a","b"],"ne":null}},"filter":"oom_killed=true,restart_count>5",
			"aggregate":null,"search":"","cursor":"null","expand":null,"select":"images, team","order_by":["restart_count DESC"],"limit":5.0}`,
		"empty values": `{"from":"resource","where":[],"filter":"cluster in (a,b),oom_killed=true,restart_count>5","search":"","cursor":"",
			"aggregate":{"op":"","field":" ","group_by":[""]},"expand":[ ],"select":["images","team"],"order_by":"-restart_count","limit":5}`,
		"lists of objects": `{"from":"resource","filter":"cluster in (a,b),oom_killed=true,restart_count>5","expand":[{}],
			"select":[{"name":"images"},{"team":true,"owner":false}],"aggregate":{"group_by":[]},"order_by":"-restart_count","limit":5}`,
		"saved with a BOM": "\uFEFF{\r\n\t\"from\":\"resource\",\"filter\":\" cluster in ( a, 'b' ), restart_count > 5, oom_killed == true,\"," +
			`"select":["images","team","team"],"order_by":"restart_count desc","limit":5}` + "\r\n",
	} {
		if diff := cmp.Diff(want, decode(t, text)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestARepeatedKeyAddsATerm(t *testing.T) {
	if terms := decode(t, `{"from":"r","where":{"n":{"gt":1},"n":{"lt":5}}}`).Where.Terms; len(terms) != 2 {
		t.Errorf("terms = %v, want both", terms)
	}
}

func TestFilterTerms(t *testing.T) {
	for text, want := range map[string]Term{
		"a!=b":                   {"a", Ne, []string{"b"}, false},
		"a notin (b,c)":          {"a", NotIn, []string{"b", "c"}, false},
		"a NOT IN (b)":           {"a", NotIn, []string{"b"}, false},
		"time>=-2h":              {"time", Gte, []string{"-2h"}, false},
		"a~b c":                  {"a", Contains, []string{"b c"}, false},
		"a^=b":                   {"a", Prefix, []string{"b"}, false},
		`a="x=1, (y)"`:           {"a", Eq, []string{"x=1, (y)"}, false},
		"label.a.io/b-c=x:1/y@z": {"label.a.io/b-c", Eq, []string{"x:1/y@z"}, false},
		"!team":                  {"team", Exists, []string{"false"}, true},
		"instance":               {"instance", Exists, []string{"true"}, true},
	} {
		got, err := ParseFilter(text)
		if diff := cmp.Diff(Where{Terms: []Term{want}}, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", text, err, diff)
		}
	}
}

func TestBadRequestsGetTypedErrors(t *testing.T) {
	for text, want := range map[string]Code{
		``:                                       InvalidQuery,
		`[1]`:                                    InvalidQuery,
		`{"from":"r"`:                            InvalidQuery,
		`{"from":"r"} x`:                         InvalidQuery,
		`{"from":"r","from":"s"}`:                InvalidQuery,
		`{"from":"r","wher":{}}`:                 InvalidQuery,
		`{"from":["r"]}`:                         InvalidValue,
		`{"from":"r","where":5}`:                 InvalidQuery,
		`{"from":"r","where":"{\"a\":"}`:         InvalidQuery,
		`{"from":"r","where":{"a":{"$gt":1}}}`:   InvalidOperator,
		`{"from":"r","where":{"a":{"gt":[1]}}}`:  InvalidValue,
		`{"from":"r","where":{"a":[{"b":1}]}}`:   InvalidValue,
		`{"from":"r","where":{"any_of":[]}}`:     InvalidQuery,
		`{"from":"r","where":{"any_of":[{}]}}`:   InvalidQuery,
		`{"from":"r","filter":"a=1 and b=2"}`:    InvalidQuery,
		`{"from":"r","filter":"a=b|c"}`:          InvalidQuery,
		`{"from":"r","filter":"a in (1"}`:        InvalidQuery,
		`{"from":"r","filter":"a="}`:             InvalidQuery,
		`{"from":"r","limit":-1}`:                InvalidValue,
		`{"from":"r","limit":"NaN"}`:             InvalidValue,
		`{"from":"r","order_by":"a sideways"}`:   InvalidQuery,
		`{"from":"r","aggregate":{"op":"mean"}}`: InvalidOperator,
		`{"from":"r","aggregate":{"op":"sum"}}`:  InvalidQuery,
	} {
		if _, err := Decode([]byte(text)); codeOf(err) != want {
			t.Errorf("Decode(%s) = %v, want %s", text, err, want)
		}
	}
}

func TestEachLimitHoldsAtItsEdge(t *testing.T) {
	numbered := func(format string, n int) string {
		items := make([]string, n)
		for i := range items {
			items[i] = fmt.Sprintf(format, i)
		}
		return strings.Join(items, ",")
	}
	for name, limit := range map[string]struct {
		most  int
		build func(n int) string
	}{
		"bytes":        {MaxRequestBytes - len(`{"from":"r","cursor":""}`), func(n int) string { return `"cursor":"` + strings.Repeat("x", n) + `"` }},
		"terms":        {MaxTerms, func(n int) string { return `"where":{` + numbered(`"f%d":1`, n) + `}` }},
		"filter terms": {MaxTerms, func(n int) string { return `"filter":"` + numbered(`f%d=1`, n) + `"` }},
		"values":       {MaxValues, func(n int) string { return `"where":{"f":[` + numbered(`%d`, n) + `]}` }},
		"nesting": {MaxNesting, func(n int) string {
			return `"where":` + strings.Repeat(`{"any_of":[`, n) + `{"f":1}` + strings.Repeat(`]}`, n)
		}},
		"select":   {MaxFields, func(n int) string { return `"select":"` + numbered(`f%d`, n) + `"` }},
		"group_by": {MaxGroupBy, func(n int) string { return `"aggregate":{"group_by":"` + numbered(`f%d`, n) + `"}` }},
		"order_by": {MaxOrderBy, func(n int) string { return `"order_by":"` + numbered(`f%d`, n) + `"` }},
		"words":    {MaxSearchWords, func(n int) string { return `"search":"` + strings.Repeat("w ", n) + `"` }},
		"limit":    {MaxLimit, func(n int) string { return fmt.Sprintf(`"limit":%d`, n) }},
	} {
		decode(t, `{"from":"r",`+limit.build(limit.most)+`}`)
		for _, over := range []int{limit.most + 1, limit.most + 100_000} {
			if _, err := Decode([]byte(`{"from":"r",` + limit.build(over) + `}`)); codeOf(err) != LimitExceeded {
				t.Errorf("%s of %d: %v, want limit_exceeded", name, over, err)
			}
		}
	}
}

func TestNearest(t *testing.T) {
	for _, c := range []struct {
		word             string
		candidates, want []string
	}{
		{"production", []string{"dev", "prod", "staging"}, []string{"prod"}},
		{"PROD", []string{"prod", "prod-eu"}, []string{"prod"}},
		{"prod", []string{"prod-us-1", "prod-eu-1", "dev"}, []string{"prod-eu-1", "prod-us-1"}},
		{"chekout", []string{"checkout", "cart"}, []string{"checkout"}},
		{"qa", []string{"dev", "prod"}, nil},
	} {
		if got := Nearest(c.word, c.candidates); !slices.Equal(got, c.want) {
			t.Errorf("Nearest(%q) = %q, want %q", c.word, got, c.want)
		}
	}
}

func FuzzParseFilter(f *testing.F) {
	for _, seed := range []string{"a=b,c in (d,'e,f')", "!a,b", `a~"x`, "a notin ()", "a=)("} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, filter string) {
		where, err := ParseFilter(filter)
		if err != nil && codeOf(err) == "" {
			t.Fatalf("untyped error %v", err)
		}
		for _, term := range where.Terms {
			if !slices.Contains(Ops, term.Op) || term.Field == "" || len(term.Values) != 1 && term.Op != In && term.Op != NotIn {
				t.Fatalf("malformed term %+v", term)
			}
		}
	})
}
