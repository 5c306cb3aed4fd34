package source

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rollcall/rollcall/cli/exit"
	"github.com/rollcall/rollcall/collector/alertmanager"
	"github.com/rollcall/rollcall/collector/dump"
	"github.com/rollcall/rollcall/collector/live"
	"github.com/rollcall/rollcall/shared/model/push"
)

const alertInterval = 5 * time.Second

// AlertFlags say where the clusters' alerts are.
type AlertFlags struct {
	Alertmanager        []string `group:"Sources" placeholder:"[CLUSTER=]URL" sep:"none" help:"An Alertmanager to read firing alerts from. Repeatable."`
	AlertmanagerMatcher []string `group:"Sources" placeholder:"MATCHER" sep:"none" help:"Read only the alerts that match, as in cluster={cluster}. Repeatable."`
}

// addAlertmanagers gives each cluster its own Alertmanager, or else the one that names no cluster.
func (s *Set) addAlertmanagers(f AlertFlags) error {
	var shared, own []string
	for _, flag := range f.Alertmanager {
		if before, _, paired := strings.Cut(flag, "="); paired && !strings.Contains(before, "://") {
			own = append(own, flag)
		} else {
			shared = append(shared, flag)
		}
	}
	addresses := map[*live.Options]string{}
	// The flag's text stays out of the error, since a URL may hold a password.
	if s.set("--alertmanager", "[CLUSTER=]URL", own, func(o *live.Options, address string) { addresses[o] = address }) != nil {
		return exit.Usagef("--alertmanager takes a URL, or CLUSTER=URL for one of the dumps and contexts")
	}
	picksCluster := slices.ContainsFunc(f.AlertmanagerMatcher, func(m string) bool { return strings.Contains(m, alertmanager.ClusterPlaceholder) })
	switch {
	case len(f.Alertmanager) == 0 && len(f.AlertmanagerMatcher) > 0:
		return exit.Usagef("--alertmanager-matcher needs --alertmanager")
	case len(shared) > 0 && len(s.Clusters) == 0:
		return exit.Usagef("--alertmanager needs a cluster: give --context or --dump")
	case len(shared) > 1 || len(shared) == 1 && len(s.Clusters)-len(addresses) > 1 && !picksCluster:
		return exit.Usagef("say whose alerts these are: --alertmanager CLUSTER=URL or, for a shared one, --alertmanager-matcher 'cluster={cluster}'")
	}
	for name, cluster := range s.Clusters {
		address, has := addresses[cluster]
		if !has && len(shared) == 0 {
			continue
		} else if !has {
			address = shared[0]
		}
		var err error
		if cluster.Alerts, err = alertmanager.New(address, f.AlertmanagerMatcher, name, alertInterval); err != nil {
			return exit.Usagef("--alertmanager: %w", err)
		}
	}
	return nil
}

// lastDumps are each cluster's newest dump, which is the one that today's alerts belong with.
func (s *Set) lastDumps() map[string]string {
	last := map[string]string{}
	for _, file := range s.dumps {
		last[file.name] = file.path
	}
	return last
}

func (s *Set) readAlertsOfDumps(ctx context.Context) {
	var reads sync.WaitGroup
	for cluster := range s.lastDumps() {
		reads.Go(func() { s.Clusters[cluster].Alerts.Refresh(ctx) })
	}
	reads.Wait()
}

// watchAlertsOfDumps reads a dump again whenever its alerts change, so that one that has resolved goes.
func (s *Set) watchAlertsOfDumps(ctx context.Context, running *sync.WaitGroup, transport push.Transport, logger *slog.Logger) {
	for cluster, path := range s.lastDumps() {
		options, sender := s.Clusters[cluster].Options, push.NewSender(transport)
		running.Go(func() {
			options.Alerts.Poll(ctx, func() {
				snap, _, err := dump.Load(path, options)
				if err == nil {
					_, err = sender.Send(ctx, snap)
				}
				if err != nil && ctx.Err() == nil {
					logger.Warn("cannot update the alerts", "cluster", cluster, "cause", err)
				}
			})
		})
	}
}
