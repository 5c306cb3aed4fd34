package render

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

const (
	suspectsKey = "suspects"
	pathsKey    = "paths"
)

// Why prints, of a health bundle, only the suspects and the evidence.
func (p *Page) Why(raw json.RawMessage) error {
	reply, err := parseReadable(raw)
	if err != nil {
		return err
	}
	if !reply.has("summary") {
		return p.Detail(raw)
	}
	short := value{shape: objectShape, parts: slices.Concat(reply.only("summary", suspectsKey), reply.get("identity").only("owner", "runbook"))}
	unwell := reply.get("clusters").get("deviating")
	unwell.key = "instances"
	for _, evidence := range append([]value{unwell}, reply.only("suspect_evidence", "container_issues", "connected_risk", "alerts", "events", "changes", "logs")...) {
		if evidence.holdsRows() || evidence.get(itemsKey).holdsRows() || evidence.has("command") || evidence.has("message") {
			short.parts = append(short.parts, evidence)
		}
	}
	p.detail(short)
	return p.caveats(raw)
}

// suspects prints each as a line that names it, with the reason under it.
func (p *Page) suspects(suspects []value, indent int) {
	for i, suspect := range suspects {
		number := strconv.Itoa(i+1) + ". "
		p.Wrapped(indent, number, objectName(suspect)+placeOf(suspect)+" ("+suspect.get("confidence").text+")")
		p.Wrapped(indent+len(number), "", suspect.get("why").text)
		if change := joinKnown(" by ", suspect.get("time").text, suspect.get("by").text); change != "" {
			p.Wrapped(indent+len(number), "when: ", change)
		}
		var links []string
		for _, link := range suspect.get("via").parts {
			links = append(links, link.text)
		}
		if len(links) > 0 {
			p.Wrapped(indent+len(number), "via:  ", strings.Join(links, "; "))
		}
	}
}

// hop prints one hop of a trace after branch, and what follows it after trunk.
func (p *Page) hop(hop, parent value, indent int, branch, trunk string) {
	name := joinKnown(" ", strings.ReplaceAll(hop.get("edge").text, "_", " "), joinKnown(":", objectName(hop), hop.get("port").text))
	state := joinKnown(" ", hop.get("status").text, hop.get("reason").text, hop.get("ready").text)
	if hop.has("cluster") || hop.get("namespace").text != parent.get("namespace").text {
		name += placeOf(hop)
	}
	line := joinKnown("  ", name, state)
	if hop.get("broken").text == "true" {
		line += "  <- broken here"
	}
	p.Line(indent, branch+line)

	next, more := hop.get("next").parts, andMore(hop.get("next_omitted"))
	if why := hop.get("why").text; why != "" && len(next) > 0 {
		p.Line(indent, trunk+"│  "+why)
	} else if why != "" {
		p.Line(indent, trunk+"   "+why)
	}
	for i, child := range next {
		if i < len(next)-1 || more != "" {
			p.hop(child, hop, indent, trunk+"├─ ", trunk+"│  ")
		} else {
			p.hop(child, hop, indent, trunk+"└─ ", trunk+"   ")
		}
	}
	if more != "" {
		p.Line(indent, trunk+"└─"+more)
	}
}

func objectName(object value) string {
	return joinKnown("/", strings.ToLower(object.get("kind").text), object.get("name").text)
}

func placeOf(object value) string {
	if place := joinKnown("/", object.get("cluster").text, object.get("namespace").text); place != "" {
		return " in " + place
	}
	return ""
}

func joinKnown(separator string, texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), separator)
}
