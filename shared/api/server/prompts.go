package server

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"strings"
	"text/template"

	"github.com/mark3labs/mcp-go/mcp"
	mcpserver "github.com/mark3labs/mcp-go/server"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/query"
)

//go:embed prompts/*.tmpl
var promptFiles embed.FS

// The delimiters stand out among the braces of JSON. An argument is only ever written as a JSON string.
var promptTexts = template.Must(template.New("").Delims("<<", ">>").Funcs(template.FuncMap{
	"json": func(text string) string { return string(query.Marshal(text)) },
}).ParseFS(promptFiles, "prompts/*.tmpl"))

// prompt is a task that a person picks in their client. Its text is in prompts/NAME.tmpl.
type prompt struct {
	name, title, description string
	arguments                []promptArgument
}

type promptArgument struct {
	name, description, fallback string
	required                    bool
}

var prompts = []prompt{{
	name: "investigate", title: "Investigate a service",
	description: "Find what is wrong with a service, the likely cause, and whom to tell.",
	arguments: []promptArgument{
		{name: "service", description: "The service, workload or pod.", required: true},
		{name: "cluster", description: "One cluster. Default: all."},
	},
}, {
	name: "handover", title: "Write an on-call handover",
	description: "Sum up what is open, what ended and what changed during a shift.",
	arguments: []promptArgument{
		{name: "since", description: "When the shift began, as a time or a time ago. Default: -12h.", fallback: "-12h"},
		{name: "owner", description: "One team. Default: all."},
	},
}, {
	name: "upgrade", title: "Plan a Kubernetes upgrade",
	description: "List what stands in the way of upgrading to a Kubernetes version.",
	arguments: []promptArgument{
		{name: "version", description: "The version to upgrade to, such as 1.35.", required: true},
		{name: "cluster", description: "One cluster. Default: all."},
	},
}}

func (p prompt) definition() mcp.Prompt {
	definition := mcp.Prompt{Name: p.name, Title: p.title, Description: p.description}
	for _, a := range p.arguments {
		definition.Arguments = append(definition.Arguments, mcp.PromptArgument{Name: a.name, Description: a.description, Required: a.required})
	}
	return definition
}

// check refuses arguments that the text cannot be written from.
func (p prompt) check(given map[string]string) error {
	for _, a := range p.arguments {
		if value := strings.TrimSpace(given[a.name]); value == "" && a.required {
			return fmt.Errorf("the prompt %s needs the argument %s", p.name, a.name)
		} else if len(value) > query.MaxIDBytes {
			return fmt.Errorf("%s has more than %d bytes", a.name, query.MaxIDBytes)
		}
	}
	return nil
}

func (p prompt) get(_ context.Context, request mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
	if err := p.check(request.Params.Arguments); err != nil {
		return nil, mcpserver.NewHandlerError(invalidParams{err})
	}
	values := map[string]string{}
	for _, a := range p.arguments {
		values[a.name] = cmp.Or(strings.TrimSpace(request.Params.Arguments[a.name]), a.fallback)
	}
	var text strings.Builder
	if err := promptTexts.ExecuteTemplate(&text, p.name+".tmpl", values); err != nil {
		return nil, err
	}
	return mcp.NewGetPromptResult(p.description, []mcp.PromptMessage{mcp.NewPromptMessage(mcp.RoleUser, mcp.NewTextContent(text.String()))}), nil
}

type invalidParams struct{ error }

func (e invalidParams) JSONRPCError() mcp.JSONRPCError {
	return mcp.NewJSONRPCError(mcp.NewRequestId(nil), mcp.INVALID_PARAMS, e.Error(), nil)
}

// offeredPrompts hides the prompts from a credential that could not follow them.
func offeredPrompts(ctx context.Context, all []mcp.Prompt) []mcp.Prompt {
	if caller, _ := auth.FromContext(ctx); !caller.MayUse("query") || !caller.MayUse("fetch") {
		return []mcp.Prompt{}
	}
	return all
}
