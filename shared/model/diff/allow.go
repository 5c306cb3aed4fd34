package diff

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rollcall/rollcall/shared/model/redact"
)

const maxValue = 253

// AllowList says which of a kind's values may leave a cluster. Of the rest only a boolean, a short number, a
// duration or a log level does. Labels are on every list, and the values of annotations on none.
type AllowList struct {
	allowed, never bool
	fields         map[string]*AllowList
}

// Allow compiles dotted paths such as spec.ports. A path passes through lists, and covers all that lies under it.
// With a leading "!" it says that no value there may leave, however harmless it looks.
func Allow(paths ...string) *AllowList {
	list := &AllowList{}
	for _, path := range append(slices.Clip(paths), "metadata.labels") {
		path, never := strings.CutPrefix(path, "!")
		at := list
		for field := range strings.SplitSeq(path, ".") {
			if at.fields == nil {
				at.fields = map[string]*AllowList{}
			}
			if at.fields[field] == nil {
				at.fields[field] = &AllowList{}
			}
			at = at.fields[field]
		}
		at.allowed, at.never = at.allowed || !never, at.never || never
	}
	return list
}

// referenceFields are Kubernetes' own names for fields that say where a secret is, or that only sound secret.
// On an allow-list they hide nothing. Anywhere else they are secret names like any other.
var referenceFields = []string{
	"key", "topologyKey", "matchLabelKeys", "secret", "secretName", "secretRef", "secretKeyRef", "configMapKeyRef", "imagePullSecrets",
	"secretStoreRef", "certificateRefs", "automountServiceAccountToken", "serviceAccountToken", "webhooks",
}

// clearance is what the path to a value says of it.
type clearance struct {
	list    *AllowList
	allowed bool
	// secret is true under a secret name, and where the allow-list says never.
	secret bool
	// inSecretElement is true within a list's element that has a secret name, as in env[DB_PASSWORD].
	inSecretElement bool
}

func (c clearance) enter(parent, field string, secretName bool) clearance {
	if c.list != nil {
		c.list = c.list.fields[field]
	}
	if c.list != nil {
		c.allowed, c.secret = c.allowed || c.list.allowed, c.secret || c.list.never
	}
	vouched := (c.allowed || c.list != nil) && !isMapKey(parent, field) && slices.Contains(referenceFields, field)
	c.secret = c.secret || secretName && !vouched || field == "annotations" || c.inSecretElement && (field == "value" || field == "values")
	return c
}

// redactTree masks every name in a tree, and hides every value that may not leave.
func redactTree(n *node, c clearance) {
	switch n.shape {
	case objectShape:
		redactFields(n, c)
	case listShape:
		whole := n.scalars()
		for i := range n.children {
			redactElement(&n.children[i], c)
		}
		// Among arguments, what makes a number secret may be the word before it.
		if n.seal(); whole && (!c.allowed || c.secret) {
			n.hide()
		}
	case textShape, literalShape:
		redactValue(n, c)
	case hiddenShape:
	}
}

func redactFields(n *node, c clearance) {
	masked := 0
	for i := range n.children {
		field := &n.children[i]
		name := describeName(field.name, !holdsData(n.name))
		redactTree(field, c.enter(n.name, field.name, name.secret))
		// These are text to Kubernetes, however a person has typed them.
		if field.shape == literalShape && (isMapKey(n.name, field.name) || field.name == "value" && n.child("name") != nil) {
			field.shape = textShape
		}
		if name.masked != field.name {
			// Two names may be masked alike.
			if field.name, masked = name.masked, masked+1; masked > 1 {
				field.name += "#" + strconv.Itoa(masked)
			}
		}
	}
	if masked > 0 {
		n.sortChildren()
	}
	n.seal()
}

// redactElement lets an element's name leave, since that is how a path points to it.
func redactElement(element *node, c clearance) {
	name := element.child("name")
	if name.text() == "" || c.secret {
		c.inSecretElement = c.inSecretElement || redact.SecretName(element.child("key").text())
		redactTree(element, c)
		return
	}
	shown, described := *name, describeName(name.value, false)
	shown.value, c.inSecretElement = described.masked, c.inSecretElement || described.secret
	redactTree(element, c)
	*element.child("name") = shown
}

func redactValue(n *node, c clearance) {
	switch {
	case c.secret, !c.allowed && (c.inSecretElement || redact.Key(nil).Setting("", n.value).Value == ""):
		n.hide()
	case n.shape == literalShape:
	case n.name == "image" || n.name == "path" || strings.Contains(n.value, "://"):
		n.value = redact.URL(n.value)
	default:
		n.value = redact.Text(n.value, maxValue)
	}
}
