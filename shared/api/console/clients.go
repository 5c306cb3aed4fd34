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

	signIn := clients.Connection{URL: mcpURL}
	if metadata != nil && metadata.ClientID != "" {
		// Most clients do without the provider's endpoints, and the login page reports that they cannot be had.
		found, _ := c.providers.find(r.Context(), metadata.AuthorizationServers[0])
		signIn.ClientID, signIn.Scopes = metadata.ClientID, metadata.Scopes
		signIn.Provider = clients.Provider{Issuer: found.Issuer, Authorization: found.Authorization, Token: found.Token, Scopes: found.scopes}
	}
	var setups []clientSetup
	for _, client := range clients.All {
		// Config refuses only a way that the client lacks, which then stays empty.
		setup := clientSetup{Name: client.Name, File: client.File}
		setup.WithToken, _ = client.Config(clients.Connection{URL: mcpURL})
		if signIn.ClientID != "" {
			setup.WithLogin, _ = client.Config(signIn)
			setup.Redirects = client.Redirects(mcpURL)
		}
		if setup.WithToken+setup.WithLogin != "" {
			setups = append(setups, setup)
		}
	}
	respond.JSON(w, http.StatusOK, struct {
		URL     string        `json:"url"`
		Clients []clientSetup `json:"clients"`
	}{mcpURL, setups})
}
