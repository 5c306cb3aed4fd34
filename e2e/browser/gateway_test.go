package browser

import (
	"os/exec"
	"testing"

	"github.com/rollcall/rollcall/e2e/internal/aws"
	"github.com/rollcall/rollcall/e2e/internal/rig"
)

func TestTheConsoleThroughTheGatewayAndLambdas(t *testing.T) {
	stack := aws.Deploy(t, nil)
	operate := func(args ...string) string {
		cmd := exec.Command(rig.Binary(t, "cmd/rollcall"), append(args, "--table", aws.TableName)...)
		cmd.Env = stack.Env(t, aws.Operator)
		return rig.Run(t, cmd)
	}
	operate("push", "--dump", "prod-1="+rig.File(t, "prod-1.json", deployment("checkout", 0)))
	play(t, "gateway", scene{URL: stack.Endpoint + "/", Token: rig.Decode[struct{ Token string }](t, operate("token", "create")).Token})
}
