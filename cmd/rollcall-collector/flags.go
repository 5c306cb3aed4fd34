package main

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/alecthomas/kong"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/rollcall/rollcall/collector"
	"github.com/rollcall/rollcall/collector/agent"
	"github.com/rollcall/rollcall/collector/alertmanager"
	"github.com/rollcall/rollcall/collector/health/rules"
	"github.com/rollcall/rollcall/collector/live"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

const description = `Reads one Kubernetes cluster and pushes redacted snapshots of it to Rollcall.

To see exactly what would leave a cluster:

    rollcall-collector --cluster prod-eu-1 --environment prod --dry-run`

type flags struct {
	Cluster     string `required:"" placeholder:"NAME" help:"The cluster's name, which the token is bound to."`
	Environment string `placeholder:"NAME" help:"The environment of workloads that have no label of their own."`
	DryRun      bool   `help:"Read the cluster once, print the snapshot, and send nothing."`

	Server       string        `group:"Where to push" placeholder:"URL" help:"Rollcall's endpoint."`
	TokenFile    string        `group:"Where to push" placeholder:"FILE" help:"A file with an ingest:write token, read again for each push."`
	Token        string        `group:"Where to push" placeholder:"TOKEN" help:"The token itself, if there is no file. Prefer the variable to the flag."`
	ServerCAFile string        `group:"Where to push" placeholder:"FILE" name:"server-ca-file" help:"One more authority to trust for the endpoint."`
	AllowHTTP    bool          `group:"Where to push" name:"allow-http" help:"Allow plain HTTP beyond this machine, as behind a service mesh."`
	Interval     time.Duration `group:"Where to push" default:"60s" help:"How often changes are pushed. A workload that turns Degraded does not wait."`

	Kubeconfig    string   `group:"What to read" placeholder:"FILE" help:"By default, the one that kubectl uses, else the pod's ServiceAccount."`
	Context       string   `group:"What to read" placeholder:"NAME" help:"By default, the kubeconfig's current context."`
	Namespace     []string `group:"What to read" placeholder:"NAME" help:"Read only this namespace. Repeatable."`
	NoSecrets     bool     `group:"What to read" help:"Leave Secrets, and so Helm releases, unread. Answers report the gap."`
	HealthRules   string   `group:"What to read" placeholder:"DIR" help:"A folder of your own health rules, which add to the built-in ones."`
	Manifests     bool     `group:"What to read" help:"Also send cleaned Argo CD Applications, for the manifest root."`
	CVEs          bool     `group:"What to read" name:"cves" help:"Also send the ids of critical and high vulnerabilities."`
	ServiceLabel  string   `group:"What to read" placeholder:"KEY" help:"The label whose value is a workload's service key."`
	Alias         []string `group:"What to read" placeholder:"NAME_OR_URL" help:"What an Argo CD hub calls this cluster. Repeatable."`
	DigestKeyFile string   `group:"What to read" placeholder:"FILE" help:"A file with the key that the tenant's collectors share, for drift of values."`
	LogLink       []string `group:"What to read" placeholder:"NAME=TEMPLATE" sep:"none" help:"A URL template for a workload's logs. Repeatable."`

	Alertmanager        string   `group:"Alerts" placeholder:"URL" help:"An Alertmanager to read firing alerts from. If the URL holds a password, prefer the variable to the flag."`
	AlertmanagerMatcher []string `group:"Alerts" placeholder:"MATCHER" sep:"none" help:"Read only the alerts that match, as in cluster=\"prod\". Repeatable."`

	Listen   string           `default:"127.0.0.1:8080" help:"Where to serve /healthz, /readyz and /metrics."`
	LogLevel slog.Level       `default:"info" help:"debug, info, warn or error."`
	Version  kong.VersionFlag `env:"-" help:"Print the version."`
}

// Validate is called by kong, and its errors count as wrong usage.
func (f *flags) Validate() error {
	if f.Cluster == "" {
		return errors.New("--cluster is required")
	}
	if err := (snapshot.Source{Kind: snapshot.ClusterSource, Name: f.Cluster}).Validate(); err != nil {
		return fmt.Errorf("--cluster: %w", err)
	}
	if f.Interval < agent.LocalInterval || f.Interval > agent.MaxInterval {
		return fmt.Errorf("--interval must be from %s to %s, since a cluster is stale after five silent minutes", agent.LocalInterval, agent.MaxInterval)
	}
	for _, namespace := range f.Namespace {
		if len(validation.IsDNS1123Label(namespace)) > 0 {
			return fmt.Errorf("--namespace: %q is not the name of a namespace", namespace)
		}
	}
	if _, err := live.ParseLogLinks(f.LogLink); err != nil {
		return err
	}
	if _, err := f.alerts(); err != nil {
		return fmt.Errorf("--alertmanager: %w", err)
	}
	switch {
	case f.DryRun:
		return nil
	case f.Server == "":
		return errors.New("give --server, or --dry-run to print what would be sent")
	case f.TokenFile == "" && f.Token == "":
		return errors.New("give --token-file, or set ROLLCALL_TOKEN")
	default:
		return f.checkServer()
	}
}

func (f *flags) liveOptions(logger *slog.Logger) (live.Options, error) {
	links, err := live.ParseLogLinks(f.LogLink)
	if err != nil {
		return live.Options{}, err
	}
	digestKey, err := live.ReadDigestKey(f.DigestKeyFile)
	if err != nil {
		return live.Options{}, err
	}
	alerts, err := f.alerts()
	if err != nil {
		return live.Options{}, err
	}
	healthRules, err := rules.Load(f.HealthRules)
	if err != nil {
		return live.Options{}, err
	}
	for _, fault := range healthRules.Faults() {
		logger.Warn("a health rule is broken", "cause", fault)
	}
	return live.Options{
		Options: collector.Options{
			Cluster: f.Cluster, Environment: f.Environment, ServiceLabel: f.ServiceLabel, Aliases: f.Alias,
			DigestKey: digestKey, Manifests: f.Manifests, CVEs: f.CVEs, LogLinks: links, Rules: healthRules, Alerts: alerts,
			Namespaces: slices.Compact(slices.Sorted(slices.Values(f.Namespace))),
		},
		Kubeconfig: f.Kubeconfig, Context: f.Context, NoSecrets: f.NoSecrets, Logger: logger,
	}, nil
}

// alerts is nil with no Alertmanager. It is read twice for each push, so that none is sent much out of date.
func (f *flags) alerts() (*alertmanager.Reader, error) {
	if f.Alertmanager == "" && len(f.AlertmanagerMatcher) == 0 {
		return nil, nil
	}
	return alertmanager.New(f.Alertmanager, f.AlertmanagerMatcher, f.Cluster, f.Interval/2)
}
