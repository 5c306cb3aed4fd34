package proposal

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	strictjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"

	"github.com/rollcall/rollcall/shared/model/redact"
	"github.com/rollcall/rollcall/shared/query"
)

// Patch is a strategic merge patch that fits the Kubernetes type of its workload.
type Patch struct {
	JSON   json.RawMessage
	leaves []leaf
}

// leaf is one value that a patch sets or, with null, removes. A list's item is named in its path.
type leaf struct {
	path  string
	value string
	null  bool
}

// typeOf gives the Kubernetes type of each kind whose template can be changed. A Rollout
// shares the fields of a Deployment that matter here.
var typeOf = map[string]func() any{
	"Deployment":  func() any { return new(appsv1.Deployment) },
	"Rollout":     func() any { return new(appsv1.Deployment) },
	"StatefulSet": func() any { return new(appsv1.StatefulSet) },
	"DaemonSet":   func() any { return new(appsv1.DaemonSet) },
	"CronJob":     func() any { return new(batchv1.CronJob) },
}

func invalid(format string, args ...any) *query.Error {
	return query.Errorf(query.InvalidValue, "patch", format, args...)
}

// ParsePatch reads an object, or a string of JSON or YAML, and checks it against the kind's type.
func ParsePatch(kind string, raw json.RawMessage) (Patch, error) {
	if typeOf[kind] == nil {
		return Patch{}, query.Errorf(query.InvalidValue, "id", "a %s cannot be patched: propose to the workload that makes it", kind)
	}
	var text string
	if json.Unmarshal(raw, &text) == nil {
		if len(text) > 4*MaxPatchBytes {
			return Patch{}, errPatchTooLarge()
		}
		var err error
		if raw, err = yaml.YAMLToJSONStrict([]byte(text)); err != nil {
			return Patch{}, invalid("the patch is neither JSON nor YAML: %s", redact.Text(err.Error(), 200))
		}
	}
	var compact bytes.Buffer
	if err := json.Compact(&compact, raw); err != nil || !bytes.HasPrefix(compact.Bytes(), []byte("{")) {
		return Patch{}, invalid(`the patch must be a strategic merge patch, an object such as {"spec":{"replicas":3}}`)
	}
	if compact.Len() > MaxPatchBytes {
		return Patch{}, errPatchTooLarge()
	}
	p := Patch{JSON: compact.Bytes()}
	if hugeExponent.Match(p.JSON) {
		return Patch{}, invalid("the patch holds a number that is too large or too small")
	}
	unknown, err := strictjson.UnmarshalStrict(p.JSON, typeOf[kind]())
	if err = errors.Join(append(unknown, err)...); err != nil {
		return Patch{}, invalid("the patch does not fit a %s: %s", kind, redact.Text(err.Error(), 300))
	}
	if err := p.flatten("", p.JSON); err != nil {
		return Patch{}, err
	}
	if len(p.leaves) > MaxChanges {
		return Patch{}, query.Errorf(query.LimitExceeded, "patch", "a patch sets at most %d values", MaxChanges)
	}
	for _, l := range p.leaves {
		if err := cmp.Or(l.refuseSecret(), l.checkValue(kind)); err != nil {
			return Patch{}, err
		}
	}
	// A masked patch would do harm if it were applied, so one that the gate would change is refused.
	if !bytes.Equal(redact.Pass(redact.NewGate(nil), p.JSON), p.JSON) {
		return Patch{}, leaf{path: "a part of the patch"}.errSecret()
	}
	return p, nil
}

// hugeExponent is a quantity whose digits Kubernetes' parser would take minutes to work out.
var hugeExponent = regexp.MustCompile(`[:"][^!-~]*[+-]?[0-9.]*[eE][+-]?[0-9]{4,}[^!-~]*[",}]`)

func errPatchTooLarge() error {
	return query.Errorf(query.LimitExceeded, "patch", "a patch has at most %d bytes", MaxPatchBytes)
}

// mergedByName are the lists whose items a strategic merge matches by name. Any other is shown whole.
var mergedByName = []string{"containers", "initContainers", "env", "volumes", "imagePullSecrets"}

var volumeSource = regexp.MustCompile(`\.volumes\[[^\]]*\]\.\w+$`)

func (p *Patch) flatten(path string, value json.RawMessage) error {
	var members map[string]json.RawMessage
	var items []map[string]json.RawMessage
	last := path[strings.LastIndexByte(path, '.')+1:]
	switch {
	case string(value) == "null":
		p.leaves = append(p.leaves, leaf{path: path, null: true})
	// Elsewhere an empty object merges to nothing, but as a volume's source, such as emptyDir, it makes the volume.
	case json.Unmarshal(value, &members) == nil && (len(members) > 0 || !volumeSource.MatchString(path)):
		return p.flattenMembers(path, members)
	case slices.Contains(mergedByName, last) && json.Unmarshal(value, &items) == nil:
		seen := map[string]bool{}
		for _, item := range items {
			var name string
			if json.Unmarshal(item["name"], &name) != nil || name == "" || seen[name] {
				return invalid("each item of %s needs a name of its own, by which it is merged", path)
			}
			seen[name] = true
			delete(item, "name")
			itemPath, before := fmt.Sprintf("%s[%s]", path, name), len(p.leaves)
			if err := p.flattenMembers(itemPath, item); err != nil {
				return err
			}
			// A name alone still adds its item, and is all that an image pull secret has.
			if len(p.leaves) == before {
				p.leaves = append(p.leaves, leaf{path: itemPath + ".name", value: name})
			}
		}
	default:
		text := string(value)
		_ = json.Unmarshal(value, &text)
		p.leaves = append(p.leaves, leaf{path: path, value: text})
	}
	return nil
}

func (p *Patch) flattenMembers(path string, members map[string]json.RawMessage) error {
	for _, key := range slices.Sorted(maps.Keys(members)) {
		if err := p.flatten(strings.TrimPrefix(path+"."+key, "."), members[key]); err != nil {
			return err
		}
	}
	return nil
}
