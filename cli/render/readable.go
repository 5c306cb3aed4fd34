package render

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// readable rewords the parts of a reply that were shaped for a program. It knows them by their
// keys, and leaves all else as it is.
func readable(v value) value {
	if v.isCode() {
		return v
	}
	v.parts = slices.Clone(v.parts)
	for i, part := range v.parts {
		v.parts[i] = readable(part)
	}
	switch {
	case v.has("cause", "evidence") && v.get("instances").holdsRows():
		return readableProblem(v)
	case v.has("field", "to") || v.has("field", "from"):
		return readableChange(v)
	case v.has("value", "in") && len(v.without("value", "in", "in_omitted").parts) == 0:
		return scalar(v.key, v.get("value").inline()+" in "+v.get("in").inline()+andMore(v.get("in_omitted")))
	case v.key == "right_sizing" && v.has("cpu", "mem"):
		amounts := value{shape: listShape, key: itemsKey, parts: []value{
			readableAmounts("cpu", v.get("cpu"), snapshot.FormatCPU), readableAmounts("memory", v.get("mem"), roundedBytes),
		}}
		v.parts = append(v.without("cpu", "mem").parts, amounts)
	case v.has("summary", "identity"):
		// In a health bundle these are null where nothing manages the workload; coverage names any gap.
		v.parts = slices.DeleteFunc(v.parts, func(part value) bool {
			return part.shape == nullShape && slices.Contains([]string{"helm", "gitops", "rollout"}, part.key)
		})
	}
	return v
}

// readableProblem puts the cause first, and each affected instance in a line of prose.
func readableProblem(problem value) value {
	where := value{shape: listShape, key: "where"}
	for _, instance := range problem.get("instances").parts {
		line := joinKnown("/", instance.get("cluster").text, instance.get("namespace").text, instance.get("workload").text)
		if facts := instance.without("cluster", "namespace", "workload", untrustedKey); len(facts.parts) > 0 {
			line += " (" + facts.inline() + ")"
		}
		where.parts = append(where.parts, scalar("", line))
	}
	if more := andMore(problem.get("instances_omitted")); more != "" {
		where.parts = append(where.parts, scalar("", strings.TrimSpace(more)))
	}
	rest := problem.without("id", "status", "instances", "instances_omitted", "evidence", suspectsKey, "next")
	if len(where.parts) == 1 {
		rest = rest.without("reach")
	}
	suspects := slices.DeleteFunc(problem.only(suspectsKey), func(list value) bool { return len(list.parts) == 0 })
	problem.parts = slices.Concat(problem.only("status"), rest.parts, []value{where}, problem.only("evidence"), suspects, problem.only("next"))
	return problem
}

func readableChange(change value) value {
	from, to := change.get("from").inline(), change.get("to").inline()
	both := scalar("change", from+" -> "+to)
	if !change.has("from") {
		both.text = "now " + to
	} else if !change.has("to") {
		both.text = "was " + from
	}
	at := slices.IndexFunc(change.parts, func(part value) bool { return part.key == "from" || part.key == "to" })
	change.parts = slices.Insert(change.without("from", "to").parts, at, both)
	return change
}

func readableAmounts(resource string, amounts value, format func(int64) string) value {
	row := value{shape: objectShape, parts: []value{scalar("resource", resource)}}
	for _, amount := range amounts.parts {
		if number, err := strconv.ParseInt(amount.text, 10, 64); err == nil {
			amount.text = format(number)
		} else if amount.shape == nullShape && (amount.key == "request" || amount.key == "limit") {
			amount = scalar(amount.key, "none")
		}
		row.parts = append(row.parts, amount)
	}
	return row
}

// roundedBytes spells a measurement, which is seldom a round number, to the nearest mebibyte.
func roundedBytes(bytes int64) string {
	const mebibyte = 1 << 20
	if bytes < mebibyte || bytes%1e6 == 0 {
		return snapshot.FormatBytes(bytes)
	}
	return snapshot.FormatBytes((bytes + mebibyte/2) / mebibyte * mebibyte)
}

func andMore(omitted value) string {
	if omitted.text == "" {
		return ""
	}
	return " and " + omitted.text + " more"
}
