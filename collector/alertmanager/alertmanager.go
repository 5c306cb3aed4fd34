// Package alertmanager reads the alerts that are firing in an Alertmanager, through its API v2. It only ever gets.
package alertmanager

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

const (
	// ClusterPlaceholder in a matcher's value stands for the cluster's name.
	ClusterPlaceholder = "{cluster}"
	// MaxAlerts is how many are kept of one cluster: those that are not silenced, then the worst, then the newest.
	MaxAlerts = 1000

	maxReplyBytes = 32 << 20
	answerLimit   = 5 * time.Second
	alertsPath    = "/api/v2/alerts"
)

// Alert is a firing alert as Alertmanager has it, with nothing masked yet.
type Alert struct {
	Labels   map[string]string
	Summary  string
	Since    time.Time
	Silenced bool
}

// State is the outcome of the latest read.
type State struct {
	Alerts []Alert
	// Gap says why alerts may be missing. After a failure there are none, since those from before may have resolved.
	Gap string
}

// Reader keeps one cluster's alerts current. It is safe for concurrent use, and a nil one reads nothing.
type Reader struct {
	address  string
	matchers []matcher
	interval time.Duration

	mu       sync.Mutex
	state    State
	revision uint64
}

// New checks an Alertmanager's address, and the matchers that pick a cluster's alerts. It makes no request.
// The address may hold a user and password.
func New(address string, matchers []string, cluster string, interval time.Duration) (*Reader, error) {
	target, err := url.Parse(strings.TrimSpace(address))
	if err != nil || target.Host == "" || target.Scheme != "http" && target.Scheme != "https" {
		return nil, errors.New("an Alertmanager's address is a URL such as http://alertmanager.monitoring:9093")
	}
	r := &Reader{interval: interval, state: State{Gap: "not read yet"}}
	filters := url.Values{}
	for _, text := range matchers {
		m, err := parseMatcher(text, cluster)
		if err != nil {
			return nil, err
		}
		r.matchers = append(r.matchers, m)
		filters.Add("filter", m.String())
	}
	// People also copy the address of the API, or of the page that they are looking at.
	target.Path = strings.TrimSuffix(strings.TrimSuffix(strings.TrimRight(target.Path, "/"), alertsPath), "/api/v2") + alertsPath
	target.RawQuery, target.Fragment = filters.Encode(), ""
	r.address = target.String()
	return r, nil
}

// State is what Refresh last found.
func (r *Reader) State() State {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.state
}

// Revision moves whenever the state does.
func (r *Reader) Revision() uint64 {
	if r == nil {
		return 0
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.revision
}

// Refresh reads the alerts once, and reports whether the state has changed.
func (r *Reader) Refresh(ctx context.Context) (changed bool) {
	if r == nil {
		return false
	}
	state, err := r.read(ctx)
	if ctx.Err() != nil {
		return false
	}
	if err != nil {
		state = State{Gap: "it cannot be read: " + causeOf(err)}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if changed = !reflect.DeepEqual(state, r.state); changed {
		r.state = state
		r.revision++
	}
	return changed
}

// Poll refreshes at each interval until ctx ends, and tells onChange, which may be nil, of each change.
func (r *Reader) Poll(ctx context.Context, onChange func()) {
	if r == nil {
		return
	}
	ticker := time.NewTicker(r.interval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			if r.Refresh(ctx) && onChange != nil {
				onChange()
			}
		}
	}
}

type gettableAlert struct {
	Labels      map[string]string
	Annotations struct{ Summary, Description, Message string }
	StartsAt    time.Time
	Status      struct{ SilencedBy []string }
}

var errNotAlerts = errors.New("the reply is not Alertmanager's list of alerts")

func (r *Reader) read(ctx context.Context) (State, error) {
	ctx, cancel := context.WithTimeout(ctx, answerLimit)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, r.address, nil)
	if err != nil {
		return State{}, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return State{}, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return State{}, fmt.Errorf("HTTP %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	// One alert is decoded at a time, so that a storm does not cost the collector its memory.
	decoder := json.NewDecoder(http.MaxBytesReader(nil, response.Body, maxReplyBytes))
	if start, err := decoder.Token(); start != json.Delim('[') {
		return State{}, errors.Join(errNotAlerts, err)
	}
	var alerts []Alert
	firing := 0
	for decoder.More() {
		var alert gettableAlert
		if err := decoder.Decode(&alert); err != nil {
			return State{}, errors.Join(errNotAlerts, err)
		}
		if r.wants(alert.Labels) {
			text := alert.Annotations
			firing++
			alerts = append(alerts, Alert{alert.Labels, cmp.Or(text.Summary, text.Description, text.Message), alert.StartsAt, len(alert.Status.SilencedBy) > 0})
		}
		if len(alerts) == 2*MaxAlerts {
			alerts = worst(alerts)
		}
	}
	if _, err := decoder.Token(); err != nil {
		return State{}, errors.Join(errNotAlerts, err)
	}
	state := State{Alerts: worst(alerts)}
	if firing > MaxAlerts {
		state.Gap = fmt.Sprintf("more than %d alerts are firing, and only the worst are kept", MaxAlerts)
	}
	return state, nil
}

// wants passes over what Rollcall's own metrics set off, which would only repeat its problems.
// Alertmanager has applied the matchers already, but something that stands in for it may not have.
func (r *Reader) wants(labels map[string]string) bool {
	own := labels["source"] == "rollcall" || strings.HasPrefix(labels["alertname"], "Rollcall")
	return !own && !slices.ContainsFunc(r.matchers, func(m matcher) bool { return !m.matches(labels) })
}

func worst(alerts []Alert) []Alert {
	slices.SortStableFunc(alerts, func(a, b Alert) int {
		switch {
		case a.Silenced == b.Silenced:
			return cmp.Or(snapshot.CompareSeverities(strings.ToLower(a.Labels["severity"]), strings.ToLower(b.Labels["severity"])), b.Since.Compare(a.Since))
		case a.Silenced:
			return 1
		}
		return -1
	})
	return alerts[:min(len(alerts), MaxAlerts)]
}

// causeOf leaves out the address, which may hold a credential, and whatever differs from one try to the next.
func causeOf(err error) string {
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return fmt.Sprintf("the reply is over %d MiB; give matchers", maxReplyBytes>>20)
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return "no answer in " + answerLimit.String()
	case errors.Is(err, errNotAlerts):
		return errNotAlerts.Error()
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err.Error()
}

// Fixed is a Reader that holds these alerts, for a fleet that is made up. It must not be refreshed.
func Fixed(alerts ...Alert) *Reader { return &Reader{state: State{Alerts: alerts}} }
