package aws

import (
	"encoding/pem"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
)

// OwnAddress, as the parameter DomainName or inside another, stands for the gateway's host and port.
const OwnAddress = "${gateway}"

// Stack is the template, deployed.
type Stack struct {
	*Account
	// Endpoint is the template's output of that name. It speaks HTTPS, with the certificate in CAFile.
	Endpoint string
	CAFile   string
	Client   *http.Client
	// Functions are by logical id.
	Functions map[string]*Function
}

// Deploy starts everything that the template describes. At its end the test fails if any function
// made a call that its role does not allow.
func Deploy(t testing.TB, parameters map[string]string) *Stack {
	t.Helper()
	server := httptest.NewUnstartedServer(nil)
	t.Cleanup(server.Close)
	parameters = maps.Clone(parameters)
	for name, value := range parameters {
		parameters[name] = os.Expand(value, func(string) string { return server.Listener.Addr().String() })
	}
	template := LoadTemplate(t, parameters)
	s := &Stack{Account: StartAccount(t, template), Functions: map[string]*Function{}, CAFile: filepath.Join(t.TempDir(), "ca.pem")}
	t.Cleanup(func() {
		for _, call := range s.Calls() {
			if !call.Allowed {
				t.Errorf("the template does not allow %+v", call)
			}
		}
	})
	for id, properties := range template.Functions() {
		s.Functions[id] = startFunction(t, s.Account, id, properties)
	}
	g := &gateway{
		apis:        loadAPIs(t, template),
		mappings:    Resources[basePathMapping](template, "AWS::ApiGateway::BasePathMapping"),
		permissions: Resources[permission](template, "AWS::Lambda::Permission"),
		functions:   s.Functions,
	}
	server.Config.Handler = g
	server.StartTLS()
	s.Endpoint, s.Client = server.URL, server.Client()
	if len(g.mappings) == 0 {
		s.Endpoint += "/" + g.apis["Api"].StageName
	}
	if err := os.WriteFile(s.CAFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	return s
}

// TrustEnv makes Go and Node programs trust the gateway.
func (s *Stack) TrustEnv() []string {
	return []string{"SSL_CERT_FILE=" + s.CAFile, "NODE_EXTRA_CA_CERTS=" + s.CAFile}
}
