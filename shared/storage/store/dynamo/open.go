// Package dynamo is the store driver for AWS: one on-demand DynamoDB table, which it never scans.
package dynamo

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
)

// attemptLimit leaves time to try again within API Gateway's 29 seconds. It covers only the wait for a
// reply to begin, so that an operator on a slow link can still move large batches.
const attemptLimit = 8 * time.Second

// Table implements store.Table.
type Table struct {
	client *dynamodb.Client
	name   string
	now    func() time.Time
	// pause is the wait before another attempt, after that many have failed.
	pause func(failures int) time.Duration
}

// Open reaches the named table with the usual AWS settings: environment, profile or role. It makes no request.
func Open(ctx context.Context, table string) (*Table, error) {
	cfg, err := LoadConfig(ctx)
	if err != nil {
		return nil, err
	}
	return New(cfg, table, time.Now), nil
}

// LoadConfig reads the usual AWS settings.
func LoadConfig(ctx context.Context) (aws.Config, error) {
	cfg, err := config.LoadDefaultConfig(ctx, config.WithHTTPClient(awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) {
		t.ResponseHeaderTimeout = attemptLimit
	})))
	if err != nil {
		return aws.Config{}, fmt.Errorf("reading the AWS settings: %w", err)
	}
	if cfg.Region == "" {
		return aws.Config{}, errors.New("no AWS region is set: set AWS_REGION, or a region in the AWS profile")
	}
	return cfg, nil
}

// New is Open with given settings, for a table whose items expire by now.
func New(cfg aws.Config, table string, now func() time.Time) *Table {
	t := &Table{name: table, now: now, pause: jitteredPause}
	t.client = dynamodb.NewFromConfig(cfg, func(o *dynamodb.Options) {
		o.Retryer = retry.NewStandard(func(s *retry.StandardOptions) {
			s.MaxAttempts = maxAttempts
			// The default quota would refuse one tenant's retries for another's throttling.
			s.RateLimiter = ratelimit.None
			s.Backoff = retry.BackoffDelayerFunc(func(failures int, _ error) (time.Duration, error) { return t.pause(failures), nil })
		})
	})
	return t
}
