package aws

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"path"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rollcall/rollcall/e2e/internal/rig"
)

// maxPayloadBytes is Lambda's limit on an event, and on its reply.
const maxPayloadBytes = 6 << 20

var errPayloadTooLarge = errors.New("the payload is over Lambda's limit")

// FunctionProperties is a function of the template.
type FunctionProperties struct {
	CodeURI             string
	Role                string
	MemorySize, Timeout int
	LoggingConfig       struct{ LogFormat string }
	Environment         struct{ Variables map[string]string }
}

// Main is the package that the function's zip is built from.
func (f FunctionProperties) Main() string {
	return "functions/" + strings.TrimSuffix(path.Base(f.CodeURI), ".zip")
}

// Functions gives the template's functions by logical id.
func (tp *Template) Functions() map[string]FunctionProperties {
	return Resources[FunctionProperties](tp, functionType)
}

// Function is one warm instance of a function, in the Lambda emulator.
type Function struct {
	*rig.Process
	url string
	// busy keeps to one invocation at a time, as an instance does.
	busy sync.Mutex
}

// FunctionError is an error that a function returned.
type FunctionError struct {
	Message string `json:"errorMessage"`
}

func (e *FunctionError) Error() string { return e.Message }

func startFunction(t testing.TB, account *Account, id string, properties FunctionProperties) *Function {
	t.Helper()
	variables := []string{
		"AWS_LAMBDA_FUNCTION_NAME=" + id,
		"AWS_LAMBDA_LOG_FORMAT=" + properties.LoggingConfig.LogFormat,
		"AWS_LAMBDA_FUNCTION_MEMORY_SIZE=" + strconv.Itoa(properties.MemorySize),
		"AWS_LAMBDA_FUNCTION_TIMEOUT=" + strconv.Itoa(properties.Timeout),
	}
	for name, value := range properties.Environment.Variables {
		variables = append(variables, name+"="+value)
	}
	binary, address := rig.Binary(t, properties.Main()), rig.FreeAddress(t)
	// Without these addresses the emulator listens on every interface.
	cmd := exec.Command(rig.Program(t, "aws-lambda-rie"), "--log-level", "error",
		"--runtime-interface-emulator-address", address, "--runtime-api-address", rig.FreeAddress(t), binary)
	cmd.Env = account.Env(t, roleOf(properties.Role), variables...)
	f := &Function{Process: rig.Start(t, cmd), url: "http://" + address + "/2015-03-31/functions/function/invocations"}
	// Only when asked to stop does the emulator end the function, which has a process group of its own.
	t.Cleanup(f.Stop)
	f.AwaitPort(t, address)
	return f
}

// Invoke sends an event and decodes the reply.
func (f *Function) Invoke(event, reply any) error {
	payload, err := json.Marshal(event)
	if err != nil {
		return err
	}
	if len(payload) > maxPayloadBytes {
		return errPayloadTooLarge
	}
	f.busy.Lock()
	defer f.busy.Unlock()
	response, err := http.Post(f.url, "application/json", bytes.NewReader(payload))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if payload, err = io.ReadAll(response.Body); err != nil {
		return err
	}
	var failure FunctionError
	switch {
	case response.StatusCode != http.StatusOK || json.Unmarshal(payload, &failure) != nil:
		return fmt.Errorf("the emulator answered %s: %.300s", response.Status, payload)
	case failure.Message != "":
		return &failure
	}
	return json.Unmarshal(payload, reply)
}
