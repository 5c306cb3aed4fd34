package cli

import (
	"fmt"
	"runtime"

	"github.com/rollcall/rollcall/cli/option"
	"github.com/rollcall/rollcall/cli/render"
	"github.com/rollcall/rollcall/shared/model/push"
	"github.com/rollcall/rollcall/shared/model/version"
)

type versionCommand struct {
	option.OutputFlags
}

func (c *versionCommand) Run(term *render.Terminal) error {
	if c.Output == "json" {
		return term.PrintJSON(struct {
			Version string `json:"version"`
			Format  int    `json:"format"`
			Go      string `json:"go"`
		}{version.String(), push.Format, runtime.Version()})
	}
	_, err := fmt.Fprintf(term.Out, "rollcall %s (%s, %s/%s)\n", version.String(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return err
}
