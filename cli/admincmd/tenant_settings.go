package admincmd

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"go.yaml.in/yaml/v3"

	"github.com/rollcall/rollcall/cli/option"
	"github.com/rollcall/rollcall/cli/render"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/api/admin"
)

type tenantApplyCommand struct {
	File   string `arg:"" help:"The settings in YAML or JSON; - is standard input."`
	DryRun bool   `help:"Only check the file."`
	targetFlags
	option.OutputFlags
}

func (*tenantApplyCommand) Help() string {
	return `The file replaces all of the tenant's settings. Through an endpoint, the provider stays as it is.

Examples:

  rollcall tenant apply acme.yaml --dry-run
  rollcall tenant apply acme.yaml --table rollcall
  rollcall tenant apply acme.yaml --server https://rollcall.example.com/t/acme`
}

func (c *tenantApplyCommand) Run(ctx context.Context, term *render.Terminal) error {
	settings, err := readSettings(term, c.File)
	if err != nil {
		return err
	}
	outcome := c.File + " is valid."
	if !c.DryRun {
		if c.Server == "" {
			c.Tenant = cmp.Or(c.Tenant, settings.Tenant)
		}
		target, done, err := c.administer(ctx)
		if err != nil {
			return err
		}
		defer done()
		if err := c.refuseDeploymentsProvider(ctx, term, settings.Provider); err != nil {
			return err
		}
		if settings, err = target.apply(ctx, settings); err != nil {
			return err
		}
		outcome = "The settings of tenant " + settings.Tenant + " hold from the next request."
	}
	return c.Print(term, settings, []string{outcome}, nil)
}

func readSettings(term *render.Terminal, path string) (tenant.Settings, error) {
	source := term.In
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return tenant.Settings{}, err
		}
		defer file.Close()
		source = file
	}
	settings, err := tenant.Parse(source)
	if err == nil {
		err = admin.Validate(settings)
	}
	if err != nil {
		return tenant.Settings{}, fmt.Errorf("%s: %w", path, err)
	}
	return settings, nil
}

type tenantShowCommand struct {
	Name string `arg:"" optional:"" help:"The tenant; the same as --tenant."`
	targetFlags
	option.OutputFlags
}

func (*tenantShowCommand) Help() string {
	return `On a terminal, or with -o table, the settings are YAML.

Example:

  rollcall tenant show acme --table rollcall -o table > acme.yaml`
}

func (c *tenantShowCommand) Run(ctx context.Context, term *render.Terminal) error {
	c.Tenant = cmp.Or(c.Name, c.Tenant)
	settings, err := c.readTenant(ctx)
	if err != nil {
		return err
	}
	if c.WantsData(term) {
		return c.PrintData(term, settings)
	}
	// YAML spells out control characters by itself.
	encoder := yaml.NewEncoder(term.Out)
	encoder.SetIndent(2)
	return encoder.Encode(settings)
}

func (f targetFlags) readTenant(ctx context.Context) (tenant.Settings, error) {
	target, done, err := f.administer(ctx)
	if err != nil {
		return tenant.Settings{}, err
	}
	defer done()
	return target.settings(ctx)
}
