package catalog

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/store"
)

// MaxMarks is how many marks a person may have.
const MaxMarks = 100

var markName = regexp.MustCompile(`^[a-z0-9][a-z0-9_.-]{0,62}$`)

// storedMark is an item of its own, so that writers of different marks never meet.
type storedMark struct {
	Format  int         `json:"format"`
	Name    string      `json:"name"`
	Address query.Fetch `json:"address"`
	Agent   bool        `json:"agent,omitempty"`
	Created time.Time   `json:"created"`
}

type markView struct {
	Name        string    `json:"name"`
	Root        string    `json:"root,omitempty"`
	ID          string    `json:"id,omitempty"`
	Cluster     string    `json:"cluster,omitempty"`
	Namespace   string    `json:"namespace,omitempty"`
	Environment string    `json:"environment,omitempty"`
	Agent       bool      `json:"agent,omitempty"`
	Created     time.Time `json:"created"`
	Gone        bool      `json:"gone,omitempty"`
}

func (m storedMark) view() markView {
	return markView{
		Name: m.Name, Root: m.Address.Root, ID: m.Address.ID, Cluster: m.Address.Cluster, Namespace: m.Address.Namespace,
		Environment: m.Address.Environment, Agent: m.Agent, Created: m.Created,
	}
}

func checkMarkName(name string) (string, error) {
	name = strings.ToLower(strings.TrimPrefix(name, "@"))
	if !markName.MatchString(name) {
		return "", query.Errorf(query.InvalidValue, "name", "a mark's name has 1 to 63 letters, digits, dots, dashes and underscores, and starts with a letter or digit")
	}
	return name, nil
}

// Mark gives something a name, which then works as an id for the caller's person and their agents.
// It never replaces a mark.
func (c *Catalog) Mark(ctx context.Context, caller auth.Caller, request query.Mark) (json.RawMessage, error) {
	return c.serve(ctx, caller, MarkTool, query.Marshal(request), func(c *call) (json.RawMessage, error) {
		name, err := checkMarkName(request.Name)
		if err != nil {
			return nil, err
		}
		fetch, _, err := c.dereference(query.Fetch{Root: request.Root, ID: request.ID, Cluster: request.Cluster, Namespace: request.Namespace, Environment: request.Environment})
		if err != nil {
			return nil, err
		}
		fetch.Root = cmp.Or(fetch.Root, view.ResourceRoot)
		c.entry.Root = query.Clip(fetch.Root)
		target, err := c.view.Find(fetch)
		if err != nil {
			return nil, err
		}
		mark := storedMark{personalFormat, name, target.Address(), caller.Agent, c.options.Now().UTC().Truncate(time.Second)}
		if err := c.add(mark); err != nil {
			return nil, err
		}
		return query.Marshal(mark.view()), nil
	})
}

func (c *call) add(mark storedMark) error {
	personal, marks, err := c.marks()
	if err != nil {
		return err
	}
	if len(marks) >= MaxMarks {
		return query.Errorf(query.LimitExceeded, "name", "a person has at most %d marks: remove one first", MaxMarks)
	}
	err = personal.Swap(c.ctx, store.Item{Key: personal.Key(store.Marks, c.personKey("mark")+mark.Name), Value: query.Marshal(mark), Version: 1}, 0)
	if errors.Is(err, store.ErrConflict) {
		return query.Errorf(query.Conflict, "name", "@%s is taken: choose another name, or have the person remove it", mark.Name)
	}
	return err
}

// Unmark removes a mark. An agent may not.
func (c *Catalog) Unmark(ctx context.Context, caller auth.Caller, name string) (json.RawMessage, error) {
	return c.serve(ctx, caller, MarkTool, []byte("remove "+name), func(c *call) (json.RawMessage, error) {
		if caller.Agent {
			return nil, query.Errorf(query.Forbidden, "name", "an agent can only add marks")
		}
		name, err := checkMarkName(name)
		if err != nil {
			return nil, err
		}
		if _, err := c.marked(name); err != nil {
			return nil, err
		}
		personal, err := c.personal(ctx)
		if err != nil {
			return nil, err
		}
		var reply query.Object
		reply.Set("removed", name)
		return reply.JSON(), personal.Delete(ctx, personal.Key(store.Marks, c.personKey("mark")+name))
	})
}

// Marks lists the marks of the caller's person. One that this credential cannot follow shows only its name.
func (c *Catalog) Marks(ctx context.Context, caller auth.Caller) (json.RawMessage, error) {
	return c.serve(ctx, caller, QueryTool, []byte("marks"), func(c *call) (json.RawMessage, error) {
		_, marks, err := c.marks()
		if err != nil {
			return nil, err
		}
		reply := query.Reply{Total: len(marks)}
		for _, mark := range marks {
			shown := mark.view()
			if visible, err := c.resolves(mark.Address); err != nil {
				return nil, err
			} else if !visible {
				shown = markView{Name: mark.Name, Agent: mark.Agent, Created: mark.Created, Gone: true}
			}
			reply.Rows = append(reply.Rows, query.Marshal(shown))
		}
		return reply.JSON(), nil
	})
}

func (c *call) marks() (*store.Store, []storedMark, error) {
	personal, err := c.personal(c.ctx)
	if err != nil {
		return nil, nil, err
	}
	items, err := personal.Query(c.ctx, store.Range{Partition: personal.Partition(store.Marks, ""), Prefix: c.personKey("mark")})
	marks := make([]storedMark, len(items))
	for i, item := range items {
		err = errors.Join(err, decodePersonal(item, &marks[i]))
	}
	return personal, marks, err
}

func (c *call) marked(name string) (query.Fetch, error) {
	name, err := checkMarkName(name)
	if err != nil {
		return query.Fetch{}, err
	}
	var mark storedMark
	if found, err := c.readPersonal(c.personKey("mark")+name, &mark); found || err != nil {
		return mark.Address, err
	}
	_, marks, err := c.marks()
	if err != nil {
		return query.Fetch{}, err
	}
	names := make([]string, len(marks))
	for i, mark := range marks {
		names[i] = "@" + mark.Name
	}
	return query.Fetch{}, query.Errorf(query.NotFound, "id", "there is no mark @%s", name).Suggesting(query.Nearest("@"+name, names))
}
