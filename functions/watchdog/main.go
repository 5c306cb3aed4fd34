// Command watchdog is the Lambda function that counts silent collectors, on a timer.
package main

import (
	"context"
	"time"

	"github.com/rollcall/rollcall/functions/internal/host"
	"github.com/rollcall/rollcall/functions/internal/watch"
)

func main() {
	host.Start("watchdog", func(h host.Host) (func(context.Context, struct{}) (struct{}, error), error) {
		return func(ctx context.Context, _ struct{}) (struct{}, error) {
			_, err := watch.Sweep(ctx, h.Open, time.Now(), h.Logger)
			return struct{}{}, err
		}, nil
	})
}
