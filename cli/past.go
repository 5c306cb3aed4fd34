package cli

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/alecthomas/kong"

	"github.com/rollcall/rollcall/shared/query"
)

// pastFlags make a command ask about an earlier time.
type pastFlags struct {
	At moment `placeholder:"TIME" help:"Answer as of a time, or a time ago such as -2h."`
}

// moment is a flag's value that may start with a minus sign.
type moment string

// Decode implements kong.MapperValue.
func (m *moment) Decode(ctx *kong.DecodeContext) error {
	token := ctx.Scan.Pop()
	text, _ := token.Value.(string)
	if text == "" || token.InferredType() == kong.FlagToken {
		return errors.New("give a time, or a time ago such as -2h")
	}
	*m = moment(text)
	return nil
}

func (f pastFlags) asOf(a asker) asker {
	if f.At == "" {
		return a
	}
	return pastAsker{a, string(f.At)}
}

// pastAsker adds a time to every query and fetch.
type pastAsker struct {
	asker
	at string
}

func (p pastAsker) Query(ctx context.Context, arguments json.RawMessage) (json.RawMessage, error) {
	var members queryArguments
	if err := json.Unmarshal(arguments, &members); err != nil {
		return nil, err
	}
	members["at"] = query.Marshal(p.at)
	return p.asker.Query(ctx, query.Marshal(members))
}

func (p pastAsker) Fetch(ctx context.Context, request query.Fetch) (json.RawMessage, error) {
	request.At = p.at
	return p.asker.Fetch(ctx, request)
}
