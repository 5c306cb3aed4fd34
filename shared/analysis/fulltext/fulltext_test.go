package fulltext

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestSpellingsOfAWordFindEachOther(t *testing.T) {
	if !slices.IsSorted(stopWords) {
		t.Error("stopWords is searched by halves, and must be sorted")
	}
	for search, text := range map[string]string{
		"oom": "OOMKilled", "OOM": "Out of memory", "oomkilled": "OOMKilled", "crash loop": "CrashLoopBackOff", "restarting": "restarts",
		"rotate": "rotated", "retries": "retry", "stop": "stopped", "API": "APIs", "processes": "process",
		"café": "CAFÉ", "内存": "内存不足", "how do I roll": "rolling", "137": "exit-137", "s3": "S3",
	} {
		query := Parse(search)
		if len(query) == 0 {
			t.Errorf("%q has no terms", search)
		}
		for _, term := range query {
			if !strings.Contains(Bag(text), " "+term+" ") {
				t.Errorf("%q does not find %q: no %q in %q", search, text, term, Bag(text))
			}
		}
	}
}

func TestRank(t *testing.T) {
	section := func(heading, body string) Section { return Section{Heading: Bag(heading), Body: Bag(body)} }
	scores := Parse("how to roll back the deploy").Rank([]Section{
		section("Rolling back", "Undo the deploy."),
		section("Notes", "After a deploy you may roll back."),
		section("Deploys", "Deploy, deploy, deploy."),
		section("Payroll", "How to pay the backlog."),
	})
	if !(scores[0] > scores[1] && scores[1] > scores[2] && scores[2] > 0 && scores[3] == 0) {
		t.Errorf("scores = %v, want heading > body > one term > none", scores)
	}
}

func TestExcerptShowsWhereTheTermsMeet(t *testing.T) {
	for _, filler := range []string{strings.Repeat("word\n", 200), strings.Repeat("é", 500)} {
		got := Parse("memory limit").Excerpt("memory "+filler+" Raise the memory limit. "+filler, 100)
		if !strings.Contains(got, "Raise the memory limit.") || len(got) > 130 || !utf8.ValidString(got) || strings.Contains(got, "\n") {
			t.Errorf("excerpt = %q", got)
		}
	}
}
