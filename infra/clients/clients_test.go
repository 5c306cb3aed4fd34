package clients

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

var tomlLine = regexp.MustCompile(`^(|\[[a-z_.]+\]|\w+ = (.+))$`)

// parse reads a configuration in its format, and gives its values as JSON.
func parse(t *testing.T, client Client, config string) string {
	var value any
	var err error
	switch client.Name {
	case "holmesgpt", "claude-ai", "chatgpt":
		err = yaml.Unmarshal([]byte(config), &value)
	case "codex":
		var values []json.RawMessage
		for line := range strings.SplitSeq(config, "\n") {
			if match := tomlLine.FindStringSubmatch(line); match == nil {
				t.Errorf("not TOML: %s", line)
			} else if match[2] != "" {
				values = append(values, json.RawMessage(match[2]))
			}
		}
		value = values
	default:
		err = json.Unmarshal([]byte(config), &value)
	}
	text, invalid := json.Marshal(value)
	if err != nil || invalid != nil {
		t.Errorf("%s: %v %v\n%s", client.Name, err, invalid, config)
	}
	return string(text)
}

func TestEveryConfigurationParsesAndHoldsItsValues(t *testing.T) {
	const url = "https://rollcall.example.com/t/acme/mcp"
	for _, client := range All {
		for want, connection := range map[string]Connection{
			`"C:\\My \"Tools\"\\rollcall.exe"`: {Command: `C:\My "Tools"\rollcall.exe`, Args: []string{"mcp", "--demo"}},
			`"client \"1\""`:                   {URL: url, ClientID: `client "1"`, Scopes: []string{"catalog:read"}},
			`"` + url + `"`:                    {URL: url},
		} {
			config, err := client.Config(connection)
			byToken := connection.Command == "" && connection.ClientID == ""
			if refused := client.Unattended() && !byToken || client.Hosted && connection.ClientID == ""; refused != (err != nil) {
				t.Errorf("%s with %+v: %v", client.Name, connection, err)
			}
			if err != nil {
				continue
			}
			if got := parse(t, client, config); !strings.Contains(got, want) || strings.Contains(strings.ToLower(got), "token") != byToken {
				t.Errorf("%s: want %s in %s", client.Name, want, got)
			}
			port := regexp.MustCompile(`742\d`).FindString(config)
			if port != "" && !strings.Contains(client.Redirects(url)[0], ":"+port+"/") {
				t.Errorf("%s listens on %s, and we tell people to register %v", client.Name, port, client.Redirects(url))
			}
		}
	}
}

func TestFind(t *testing.T) {
	for typed, want := range map[string]string{"claude-code": "claude-code", "Claude": "claude-code", "VS Code": "vscode", "gemini-cli": "gemini", "Claude.ai": "claude-ai", "ChatGPT": "chatgpt", "emacs": ""} {
		if client, err := Find(typed); client.Name != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %q, %v", typed, client.Name, err)
		}
	}
}

func TestClientsThatWithholdTheEnvironmentAreGivenNamesAndNoValues(t *testing.T) {
	environ := []string{"PATH=/opt/plugins", "AZURE_CLIENT_SECRET=hunter2", "HTTPS_PROXY=http://me:hunter2@proxy", "EDITOR=vi"}
	for name, wanted := range map[string][]string{
		"codex":  {`"KUBECONFIG"`, `"AZURE_CLIENT_SECRET"`, `"/opt/plugins"`},
		"gemini": {`"AZURE_CLIENT_SECRET":"${AZURE_CLIENT_SECRET}"`},
	} {
		client, _ := Find(name)
		config, _ := client.Config(Connection{Command: "rollcall", Args: []string{"mcp"}, Environ: environ})
		for _, want := range wanted {
			if got := parse(t, client, config); !strings.Contains(got, want) || strings.Contains(got, "hunter2") || strings.Contains(got, "EDITOR") {
				t.Errorf("%s: want %s, and no secret, in %s", name, want, got)
			}
		}
	}
}

func TestGeminiIsToldWhatItWillNotDiscover(t *testing.T) {
	gemini, _ := Find("gemini")
	for _, c := range []struct {
		provider           Provider
		endpoints, offline bool
	}{
		{Provider{}, false, false},
		{Provider{"https://login.example/", "https://login.example/authorize", "https://login.example/token", []string{"offline_access"}}, false, true},
		{Provider{"https://idp.example/pool", "https://login.example/authorize", "https://login.example/token", []string{"openid"}}, true, false},
	} {
		config, _ := gemini.Config(Connection{URL: "https://rollcall.example/mcp", ClientID: "id", Scopes: []string{"catalog:read"}, Provider: c.provider})
		got := parse(t, gemini, config)
		if strings.Contains(got, `"tokenUrl":"https://login.example/token"`) != c.endpoints || strings.Contains(got, "offline_access") != c.offline {
			t.Errorf("%+v gives %s", c.provider, got)
		}
	}
}
