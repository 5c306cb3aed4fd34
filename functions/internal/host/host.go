// Package host starts a Lambda function: its log, its memory limit and its way to the store,
// all from the environment that template.yaml gives it.
package host

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strconv"
	"time"

	"github.com/aws/aws-lambda-go/lambda"
	"github.com/aws/aws-lambda-go/lambdacontext"

	"github.com/rollcall/rollcall/shared/api/memlimit"
	"github.com/rollcall/rollcall/shared/storage/store"
	"github.com/rollcall/rollcall/shared/storage/store/dynamo"
)

const (
	// answerTime is kept back from Lambda's deadline, so that a slow store ends in an answer that
	// says so, and not in a killed instance with its warm catalogs.
	answerTime = time.Second
)

// Host is what every function is built from.
type Host struct {
	// Open gives a tenant's store. With a data role, its credentials reach that tenant's keys alone.
	Open store.Opener
	// PublicURL is empty with no custom domain.
	PublicURL string
	Logger    *slog.Logger
}

// Start runs the handler that wire makes, and does not return. A mistake in the settings ends the
// function before its first event.
func Start[Event, Reply any](name string, wire func(Host) (func(context.Context, Event) (Reply, error), error)) {
	logger := lambdacontext.NewLogger().With("function", name)
	slog.SetDefault(logger)
	memlimit.Set(int64(lambdacontext.MemoryLimitInMB) << 20)
	open, err := opener()
	exitOn(err)
	handle, err := wire(Host{Open: open, PublicURL: os.Getenv("ROLLCALL_PUBLIC_URL"), Logger: logger})
	exitOn(err)
	lambda.Start(func(ctx context.Context, event Event) (Reply, error) {
		if deadline, ok := ctx.Deadline(); ok {
			var cancel context.CancelFunc
			ctx, cancel = context.WithDeadline(ctx, deadline.Add(-answerTime))
			defer cancel()
		}
		return handle(ctx, event)
	})
}

func exitOn(err error) {
	if err != nil {
		slog.Error("the function cannot start", "cause", err.Error())
		os.Exit(1)
	}
}

func opener() (store.Opener, error) {
	table := os.Getenv("ROLLCALL_TABLE")
	if table == "" {
		return nil, errors.New("ROLLCALL_TABLE is not set")
	}
	cfg, err := dynamo.LoadConfig(context.Background())
	if err != nil {
		return nil, err
	}
	if role := os.Getenv("ROLLCALL_DATA_ROLE"); role != "" {
		return dynamo.Scoped(cfg, table, role)
	}
	return store.Shared(dynamo.New(cfg, table, time.Now)), nil
}

// RateLimit is each credential's calls a minute.
func RateLimit() (int, error) {
	text := os.Getenv("ROLLCALL_RATE_LIMIT")
	limit, err := strconv.Atoi(text)
	if err != nil || limit < 0 {
		return 0, fmt.Errorf("ROLLCALL_RATE_LIMIT must be a whole number of calls, not %q", text)
	}
	return limit, nil
}
