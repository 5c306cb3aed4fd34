package dynamo

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	getBatch      = 100
	writeBatch    = 25
	batchesAtOnce = 8
	// maxAttempts is for a request that fails, and for a batch of which nothing is processed.
	maxAttempts = 7
	firstPause  = 25 * time.Millisecond
)

// jitteredPause adds up to between 1.5 and 3 seconds over maxAttempts, in which a throttled partition recovers.
func jitteredPause(failures int) time.Duration {
	least := firstPause << (failures - 1)
	return least + rand.N(least)
}

// inBatches sends work in batches, several at once. Send returns what DynamoDB left unprocessed.
func inBatches[T any](ctx context.Context, t *Table, work []T, size int, send func(context.Context, []T) ([]T, error)) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(batchesAtOnce)
	for batch := range slices.Chunk(work, size) {
		group.Go(func() error { return drain(ctx, t, batch, send) })
	}
	return group.Wait()
}

// drain gives up only on a batch that has stopped shrinking: a large one normally takes several requests.
func drain[T any](ctx context.Context, t *Table, batch []T, send func(context.Context, []T) ([]T, error)) error {
	for stalls := 0; ; {
		left, err := send(ctx, batch)
		if err != nil || len(left) == 0 {
			return err
		}
		if stalls++; len(left) < len(batch) {
			batch, stalls = left, 0
			continue
		}
		if stalls == maxAttempts {
			return fmt.Errorf("DynamoDB left %d items unprocessed %d times", len(left), stalls)
		}
		select {
		case <-time.After(t.pause(stalls)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
