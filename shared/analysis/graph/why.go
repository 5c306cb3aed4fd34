package graph

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// why says what happened and what came of it. A change's values are those that may leave a cluster.
func (e *evidence) why(changes []snapshot.Change) string {
	var clauses []string
	if e.change != nil && oneOfSeveral(*e.change, changes) {
		clauses = append(clauses, "it was edited")
	} else if e.change != nil {
		clauses = append(clauses, inWords(*e.change))
	}
	if d := e.difference; d != nil && e.change == nil {
		clauses = append(clauses, clip(d.Subject)+" "+valueOr(d.Here, "is ", "differs"))
	}
	if e.state != "" {
		clauses = append(clauses, e.state)
	}
	why := strings.Join(clauses, ", and ")
	if d := e.difference; d != nil {
		why += "; in " + d.Peer + ", which is Healthy, " + valueOr(d.There, "it is ", "it is otherwise")
	}
	return why
}

// oneOfSeveral is true where all that is known is the last write of a manager with several fields, any of which it may have changed.
func oneOfSeveral(change snapshot.Change, changes []snapshot.Change) bool {
	owned := func(c snapshot.Change) bool { return c.Field == snapshot.SpecField && c.From == "" && c.Subject != "" }
	return owned(change) && slices.ContainsFunc(changes, func(other snapshot.Change) bool {
		return owned(other) && other.Time.Equal(change.Time) && other.Subject != change.Subject
	})
}

func inWords(change snapshot.Change) string {
	subject := what(change.Field, change.Subject)
	switch {
	case change.IsCreation():
		return "it was created"
	case change.Field == snapshot.DeletedField:
		return "it was deleted"
	case change.Subject == "" && change.Field == snapshot.SpecField:
		return "it was edited"
	case change.From == snapshot.UnsetValue && !shows(change.To):
		return subject + " was added"
	case shows(change.From) && shows(change.To):
		return subject + " went from " + clip(change.From) + " to " + clip(change.To)
	case shows(change.To):
		return subject + " was set to " + clip(change.To)
	case shows(change.From) && cmp.Or(change.To, snapshot.UnsetValue) == snapshot.UnsetValue:
		return subject + " was " + clip(change.From) + " and is now unset"
	case change.To == snapshot.UnsetValue:
		return subject + " was removed"
	case change.To == snapshot.WrittenValue:
		return subject + " was written"
	}
	return subject + " changed"
}

func what(field snapshot.Field, subject string) string {
	if field == snapshot.ImageField && subject != "" {
		return "the image of " + clip(subject)
	}
	return clip(cmp.Or(subject, string(field)))
}

// shows is false for a placeholder, such as (hidden), and for a whole structure, which change has.
func shows(value string) bool {
	return value != "" && !strings.ContainsAny(value[:1], "({") && !strings.HasPrefix(value, "[{")
}

func valueOr(value, prefix, otherwise string) string {
	if shows(value) {
		return prefix + clip(value)
	}
	return otherwise
}

// clip keeps the end of a long path or image, which is where they differ.
func clip(text string) string {
	const most = 100
	if len(text) <= most {
		return text
	}
	return "…" + strings.ToValidUTF8(text[len(text)-most:], "")
}
