package cli

import (
	"embed"
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/rollcall/rollcall/cli/render"
	"github.com/rollcall/rollcall/collector/kinds"
	"github.com/rollcall/rollcall/collector/live"
	"github.com/rollcall/rollcall/shared/catalog/roots"
)

//go:embed completions
var completionScripts embed.FS

// completeWord is how the scripts ask for candidates: it is followed by the words typed so far.
const completeWord = "__complete"

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (*completionCommand) Help() string {
	return `Examples:

  source <(rollcall completion bash)
  source <(rollcall completion zsh)
  rollcall completion fish | source`
}

func (c *completionCommand) Run(term *render.Terminal) error {
	script, err := completionScripts.ReadFile("completions/rollcall." + c.Shell)
	if err != nil {
		return err
	}
	_, err = term.Out.Write(script)
	return err
}

func printCompletions(term *render.Terminal, top *kong.Node, words []string) {
	if len(words) == 0 {
		words = []string{""}
	}
	partial := words[len(words)-1]
	for _, candidate := range readLine(top, words[:len(words)-1]).candidates(partial) {
		// Bash puts a candidate on the command line unquoted, and a context's name is foreign text.
		if word := strings.TrimLeft(candidate, "-"); strings.HasPrefix(candidate, partial) && render.ShellWord(word) == word {
			_, _ = fmt.Fprintln(term.Out, candidate)
		}
	}
}

func (l commandLine) candidates(partial string) (words []string) {
	switch positional := l.command.Positional; {
	case l.awaited != nil:
		return l.valuesOf(l.awaited.Value)
	case strings.HasPrefix(partial, "-"):
		for _, flag := range slices.Concat(l.command.AllFlags(true)...) {
			words = append(words, "--"+flag.Name)
		}
	case len(positional) > 0:
		if next := positional[min(len(l.arguments), len(positional)-1)]; len(l.arguments) < len(positional) || next.IsCumulative() {
			return l.valuesOf(next)
		}
	default:
		for _, child := range l.command.Children {
			words = append(words, child.Name)
		}
	}
	return words
}

func (l commandLine) valuesOf(wanted *kong.Value) (words []string) {
	if wanted.Enum != "" {
		return wanted.EnumSlice()
	}
	if wanted.Name == "context" {
		contexts, _ := live.Contexts("") // A broken kubeconfig completes nothing.
		for _, context := range contexts {
			words = append(words, context.Name)
		}
	}
	if wanted.Name == "kind" {
		for _, kind := range kinds.All {
			if !kind.Folded || kind.GroupKind == kinds.Pod {
				words = append(words, kind.Resource)
			}
		}
	}
	for _, root := range roots.All() {
		if wanted.Name == "root" || wanted.Name == "kind" {
			words = append(words, root.Name)
		}
		if len(l.arguments) == 0 || l.arguments[0] != root.Name {
			continue
		}
		switch wanted.Name {
		case "terms", "select", "group-by", "order-by":
			for _, facet := range root.Public() {
				words = append(words, facet.Name)
			}
		case "detail":
			for _, detail := range root.Details {
				words = append(words, detail.Name)
			}
		case "expand":
			for _, expand := range root.Expands {
				words = append(words, expand.Name)
			}
		}
	}
	return words
}
