package aws

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"testing"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"github.com/rollcall/rollcall/e2e/internal/rig"
)

const (
	// TableName is the template's table.
	TableName = "Table"
	// Operator is the principal that may do anything. Every other is a role's logical id.
	Operator = "operator"
)

// Account is DynamoDB and STS. Moto keeps the data, and the account adds what moto leaves out:
// IAM, and the limits on batches.
type Account struct {
	URL      string
	Template *Template

	moto  string
	roles map[string]Role
	// serial gives moto one request at a time, because its conditional writes take no lock.
	serial sync.Mutex

	mu       sync.Mutex
	sessions map[string]session
	calls    []Call
	fault    Fault
}

// session is an assumed role, known by its access key.
type session struct {
	role, name string
	policy     *Policy
}

// Call is one request that reached the account.
type Call struct {
	// Principal is Operator or a role. Session is its session's name, if it was assumed through STS.
	Principal, Session string
	Access
	Allowed bool
}

// Fault may answer a request in the account's place. It calls forward to let the request take effect.
type Fault func(w http.ResponseWriter, call Call, forward func(http.ResponseWriter))

// StartAccount runs moto, and creates the template's table in it.
func StartAccount(t testing.TB, template *Template) *Account {
	t.Helper()
	port := strconv.Itoa(rig.FreePort(t))
	moto := exec.Command(rig.Program(t, "moto_server"), "--host", "127.0.0.1", "--port", port)
	moto.Stderr = io.Discard // It has a line for each request, and its replies carry the errors.
	rig.Start(t, moto).AwaitPort(t, "127.0.0.1:"+port)
	a := &Account{Template: template, moto: "http://127.0.0.1:" + port, roles: template.Roles(), sessions: map[string]session{}}
	server := httptest.NewServer(http.HandlerFunc(a.serve))
	t.Cleanup(server.Close)
	a.URL = server.URL
	a.CreateTable(t, TableName)
	return a
}

// CreateTable makes a table with the keys that the template declares.
func (a *Account) CreateTable(t testing.TB, name string) {
	t.Helper()
	input := Resources[dynamodb.CreateTableInput](a.Template, tableType)[TableName]
	input.TableName = &name
	if _, err := dynamodb.NewFromConfig(a.Config(Operator)).CreateTable(t.Context(), &input); err != nil {
		t.Fatal(err)
	}
}

// Config is the SDK's settings for a principal, whose name serves as its access key.
func (a *Account) Config(principal string) sdk.Config {
	return sdk.Config{Region: region, BaseEndpoint: &a.URL, Credentials: credentials.NewStaticCredentialsProvider(principal, "unused", "")}
}

// Env is Config for a child process.
func (a *Account) Env(t testing.TB, principal string, extra ...string) []string {
	t.Helper()
	return rig.Env(t, append([]string{
		"AWS_ENDPOINT_URL=" + a.URL, "AWS_REGION=" + region, "AWS_ACCESS_KEY_ID=" + principal, "AWS_SECRET_ACCESS_KEY=unused",
	}, extra...)...)
}

// Calls is every request so far, in order.
func (a *Account) Calls() []Call {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.calls[:len(a.calls):len(a.calls)]
}

// SetFault passes every allowed request through fault. Nil ends it.
func (a *Account) SetFault(fault Fault) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.fault = fault
}

// admit decides a request by the access key in its signature, and records it.
func (a *Account) admit(r *http.Request, access Access) (Call, Fault) {
	_, credential, _ := strings.Cut(r.Header.Get("Authorization"), "Credential=")
	key, _, _ := strings.Cut(credential, "/")
	a.mu.Lock()
	defer a.mu.Unlock()
	who, assumed := a.sessions[key]
	if !assumed {
		who = session{role: key}
	}
	allowed := a.roles[who.role].Allows(access) && (who.policy == nil || who.policy.Allows(access))
	if access.Action == assumeRole {
		allowed = allowed && a.roles[roleOf(access.Resource)].trusts(who.role)
	}
	call := Call{Principal: who.role, Session: who.name, Access: access, Allowed: allowed || key == Operator}
	a.calls = append(a.calls, call)
	return call, a.fault
}

func roleOf(roleARN string) string { return strings.TrimPrefix(roleARN, arn(roleType, "")) }
