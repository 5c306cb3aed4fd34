package render

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

func TestYAMLReadsBackAsTheJSON(t *testing.T) {
	const reply = `{"a":["1.30","no","on","null","",1.5,true,null,"x: y","two\nlines","\u202e\u009b é","2026-03-01T12:00:00Z","1e3","<<"],"b":{},"y":[]}`
	var out strings.Builder
	if err := (&Terminal{Out: &out}).PrintYAML(json.RawMessage(reply)); err != nil {
		t.Fatal(err)
	}
	var got, want any
	if err := errors.Join(yaml.Unmarshal([]byte(out.String()), &got), json.Unmarshal([]byte(reply), &want)); err != nil || fmt.Sprintf("%#v", got) != fmt.Sprintf("%#v", want) {
		t.Errorf("%s reads back as %#v: %v", &out, got, err)
	}
}

func TestCSVHasALineForEachInstanceAndNoFormula(t *testing.T) {
	const reply = `{"rows":[{"id":"=cmd()","status":"Degraded","instances":[
		{"cluster":"eu","status":"Degraded","skew":-1,"untrusted_content":true,"message":" +1,\"x\""},
		{"cluster":"@us","status":"Healthy","skew":null,"message":"-1","tags":["-a","b"]}]}],"coverage":{"clusters":2}}`
	const want = `id,cluster,status,skew,message,tags
'=cmd(),eu,Degraded,-1,"' +1,""x""",
'=cmd(),'@us,Healthy,,'-1,"'-a, b"
`
	var out, notes strings.Builder
	if err := (&Terminal{Out: &out, Err: &notes}).PrintCSV(json.RawMessage(reply), nil); err != nil || out.String() != want || notes.String() != "From 2 clusters.\n" {
		t.Errorf("%v\n%s%s", err, &out, &notes)
	}
}
