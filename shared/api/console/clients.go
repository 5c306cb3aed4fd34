package console

import (
	"cmp"
	"net/http"

	"github.com/rollcall/rollcall/infra/clients"
	"github.com/rollcall/rollcall/shared/query/respond"
)

// clientSetup is what `rollcall connect` prints for a client, for each way to authenticate.
type clientSetup struct {
	Name      string   `json:"name"`
	File      string   `json:"file"`
	WithToken string   `json:"with_token"`
	WithLogin string   `json:"with_login,omitempty"`
	Redirects []string `json:"redirects,omitempty"`
}

func (c *console) serveClients(w http.ResponseWriter, r *http.Request) {
	metadata, refusal := c.metadata(r)
	if refusal != nil {
		respond.Error(w, refusal)
		return
	}
	base := cmp.Or(c.PublicURL, "http://"+r.Host)
	if name := r.PathValue("tenant"); name != "" {
		base += "/t/" + name
	}
	mcpURL := base + "/mcp"

	setups := make([]clientSetup, len(clients.All))
	for i, client := range clients.All {
		// Config refuses only a login for an unattended client.
		withToken, _ := client.Config(clients.Connection{URL: mcpURL})
		setups[i] = clientSetup{Name: client.Name, File: client.File, WithToken: withToken}
		if metadata != nil && metadata.ClientID != "" && !client.Unattended() {
			setups[i].WithLogin, _ = client.Config(clients.Connection{URL: mcpURL, ClientID: metadata.ClientID, Scopes: metadata.Scopes})
			setups[i].Redirects = client.Redirects(mcpURL)
		}
	}
	respond.JSON(w, http.StatusOK, struct {
		URL     string        `json:"url"`
		Clients []clientSetup `json:"clients"`
	}{mcpURL, setups})
}
