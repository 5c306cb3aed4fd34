package cli

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/rollcall/rollcall/cli/exit"
	"github.com/rollcall/rollcall/cli/option"
	"github.com/rollcall/rollcall/cli/render"
	"github.com/rollcall/rollcall/cli/source"
	"github.com/rollcall/rollcall/collector"
	"github.com/rollcall/rollcall/collector/live"
)

type doctorCommand struct {
	option.OutputFlags
	source.ContextFlags
	Wait time.Duration `default:"30s" help:"How long the checks may take (default: ${default})."`
	option.ServerFlags
}

func (*doctorCommand) Help() string {
	return `It exits with 1 if a check fails.

Examples:

  rollcall doctor --all-contexts
  rollcall doctor --server https://rollcall.example.com`
}

// finding is the outcome of one check of a cluster or an endpoint.
type finding struct {
	Target string `json:"target"`
	Check  string `json:"check"`
	OK     bool   `json:"ok"`
	// Warning marks a check that passes, and has a Fix all the same.
	Warning bool   `json:"warning,omitempty"`
	Detail  string `json:"detail,omitempty"`
	Fix     string `json:"fix,omitempty"`
}

func (c *doctorCommand) Run(ctx context.Context, term *render.Terminal) error {
	ctx, cancel := context.WithTimeout(ctx, c.Wait)
	defer cancel()
	var findings []finding
	var err error
	switch {
	case c.Server == "":
		findings, err = c.checkClusters(ctx)
	case c.Named():
		return exit.Usagef("doctor checks either contexts or --server")
	default:
		findings, err = checkEndpoint(ctx, c.ServerFlags)
	}
	if err != nil {
		return err
	}
	failed := 0
	for _, f := range findings {
		if !f.OK {
			failed++
		}
	}
	if c.WantsData(term) {
		err = c.PrintData(term, struct {
			OK     bool      `json:"ok"`
			Checks []finding `json:"checks"`
		}{failed == 0, findings})
	} else {
		err = term.PrintPage(printFindings(term.NewPage(), findings))
	}
	if err == nil && failed > 0 {
		return fmt.Errorf("%d of %s failed", failed, render.Count(len(findings), "check"))
	}
	return err
}

func (c *doctorCommand) checkClusters(ctx context.Context) ([]finding, error) {
	contexts, err := c.Contexts()
	if errors.Is(err, source.ErrNoCurrentContext) {
		return nil, fmt.Errorf("%w: give --context NAME, --all-contexts or --server URL", err)
	} else if err != nil {
		return nil, err
	}
	results := make([][]live.Finding, len(contexts))
	var checks sync.WaitGroup
	for i, cluster := range contexts {
		checks.Go(func() {
			results[i] = live.Check(ctx, live.Options{
				Options: collector.Options{Cluster: cluster.Cluster}, Kubeconfig: c.Kubeconfig, Context: cluster.Name, NoSecrets: c.NoSecrets,
			})
		})
	}
	checks.Wait()
	var findings []finding
	for i, result := range results {
		for _, f := range result {
			findings = append(findings, finding{Target: contexts[i].Cluster, Check: f.Subject, OK: f.OK, Detail: f.Detail, Fix: f.Fix})
		}
	}
	return findings, nil
}

func printFindings(p *render.Page, findings []finding) *render.Page {
	for i, f := range findings {
		if i == 0 || f.Target != findings[i-1].Target {
			p.Gap()
			p.Line(0, f.Target)
		}
		label := "ok    "
		if !f.OK {
			label = "FAIL  "
		} else if f.Warning {
			label = "warn  "
		}
		p.Wrapped(2, label, f.Check+": "+f.Detail)
		if f.Fix != "" {
			p.Wrapped(8, "Fix: ", f.Fix)
		}
	}
	return p
}
