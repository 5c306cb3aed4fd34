package faults

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"

	"github.com/rollcall/rollcall/e2e/internal/aws"
	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/access/tenant"
	"github.com/rollcall/rollcall/shared/catalog"
	"github.com/rollcall/rollcall/shared/catalog/roots"
	"github.com/rollcall/rollcall/shared/catalog/view"
	"github.com/rollcall/rollcall/shared/ingest"
	"github.com/rollcall/rollcall/shared/model/push"
	"github.com/rollcall/rollcall/shared/query"
	"github.com/rollcall/rollcall/shared/storage/store"
	"github.com/rollcall/rollcall/shared/storage/store/dynamo"
)

// replyLimit is how long the driver waits for a reply here, in place of its eight seconds.
const replyLimit = 500 * time.Millisecond

func throttle(w http.ResponseWriter, _ aws.Call, _ func(http.ResponseWriter)) {
	aws.DynamoError(w, http.StatusBadRequest, "ThrottlingException", "slow down")
}

// timeOut lets the request take effect, and answers too late.
func timeOut(_ http.ResponseWriter, _ aws.Call, forward func(http.ResponseWriter)) {
	forward(httptest.NewRecorder())
	time.Sleep(replyLimit + 100*time.Millisecond)
}

// halfBatch leaves half the items of a batch read unprocessed.
func halfBatch(w http.ResponseWriter, call aws.Call, forward func(http.ResponseWriter)) {
	if call.Action != "dynamodb:BatchGetItem" {
		forward(w)
		return
	}
	type key struct {
		PK json.RawMessage `json:"pk"`
		SK json.RawMessage `json:"sk"`
	}
	type batch struct {
		Keys []key
	}
	var reply struct {
		Responses       map[string][]json.RawMessage
		UnprocessedKeys map[string]batch
	}
	recorded := httptest.NewRecorder()
	forward(recorded)
	_ = json.Unmarshal(recorded.Body.Bytes(), &reply)
	items := reply.Responses[aws.TableName]
	left := make([]key, len(items)-len(items)/2)
	for i := range left {
		_ = json.Unmarshal(items[len(items)/2+i], &left[i])
	}
	reply.Responses[aws.TableName], reply.UnprocessedKeys = items[:len(items)/2], map[string]batch{aws.TableName: {left}}
	_ = json.NewEncoder(w).Encode(reply)
}

// deployed is ingest and a catalog over the DynamoDB driver, with a clock that the test moves.
type deployed struct {
	*aws.Account
	open     store.Opener
	now      time.Time
	warm     asker
	counters []*counter
}

func deploy(t *testing.T) *deployed {
	d := &deployed{Account: aws.StartAccount(t, aws.LoadTemplate(t, nil)), now: time.Now()}
	config := d.Config(aws.Operator)
	config.HTTPClient = awshttp.NewBuildableClient().WithTimeout(replyLimit)
	d.open = store.Shared(dynamo.New(config, aws.TableName, d.clock))
	d.warm = d.newReader()
	service := ingest.New(ingest.Options{Open: d.open, Indexer: roots.Indexer(), Now: d.clock})
	for i := range 3 {
		d.counters = append(d.counters, &counter{name: fmt.Sprint("cluster-", i), sender: push.NewSender(service.Local(tenant.DefaultID))})
	}
	return d
}

func (d *deployed) clock() time.Time { return d.now }

func (d *deployed) newReader() asker {
	c := catalog.New(catalog.Options{Open: d.open, Now: d.clock, Logger: slog.New(slog.DiscardHandler)})
	return func(ctx context.Context, arguments json.RawMessage) (json.RawMessage, error) {
		return c.Query(ctx, auth.Operator(tenant.DefaultID), arguments)
	}
}

// pushAll gives the number of pushes that failed.
func (d *deployed) pushAll(ctx context.Context) (failed int) {
	d.now = d.now.Add(time.Minute)
	for _, c := range d.counters {
		if c.push(ctx, d.now) != nil {
			failed++
		}
	}
	return failed
}

// recovers wants everything to work again with nothing restarted.
func (d *deployed) recovers(t *testing.T) {
	t.Helper()
	d.SetFault(nil)
	if failed := d.pushAll(t.Context()); failed > 0 {
		t.Fatalf("%d pushes failed on a healthy store", failed)
	}
	for _, ask := range []asker{d.warm, d.newReader()} {
		if coverage, err := checkCounters(t.Context(), ask, d.counters); err != nil || coverage.StaleTotal > 0 {
			t.Fatalf("%+v, %v", coverage, err)
		}
	}
}

func isUnavailable(err error) bool {
	failure, typed := errors.AsType[*query.Error](err)
	return typed && failure.Code == query.Unavailable
}

func TestAnswersStayRightWhileTheStoreMisbehaves(t *testing.T) {
	t.Parallel()
	d := deploy(t)
	d.recovers(t)

	for _, test := range []struct {
		name    string
		fault   aws.Fault
		percent int
	}{{"throttled", throttle, 25}, {"late", timeOut, 8}, {"partial batches", halfBatch, 70}} {
		t.Run(test.name, func(t *testing.T) {
			var mu sync.Mutex
			random, injected, answered := rand.New(rand.NewPCG(1, 1)), 0, 0
			d.SetFault(func(w http.ResponseWriter, call aws.Call, forward func(http.ResponseWriter)) {
				mu.Lock()
				strikes := random.IntN(100) < test.percent
				if strikes {
					injected++
				}
				mu.Unlock()
				if strikes {
					test.fault(w, call, forward)
				} else {
					forward(w)
				}
			})
			for range 5 {
				d.pushAll(t.Context())
				for _, ask := range []asker{d.warm, d.newReader()} {
					if _, err := checkCounters(t.Context(), ask, d.counters); err == nil {
						answered++
					} else if !isUnavailable(err) {
						t.Fatal(err)
					}
				}
			}
			d.recovers(t)
			mu.Lock()
			defer mu.Unlock()
			if injected == 0 || answered < 5 {
				t.Errorf("%d of 10 questions were answered through %d faults", answered, injected)
			}
		})
	}

	t.Run("parts that cannot be read give no answer, and leave none behind", func(t *testing.T) {
		d.pushAll(t.Context())
		d.SetFault(func(w http.ResponseWriter, call aws.Call, forward func(http.ResponseWriter)) {
			if strings.Contains(call.Partitions[0], "#parts/") {
				throttle(w, call, forward)
			} else {
				forward(w)
			}
		})
		if _, err := checkCounters(t.Context(), d.warm, d.counters); !isUnavailable(err) {
			t.Fatalf("got %v", err)
		}
		d.SetFault(nil)
		if _, err := checkCounters(t.Context(), d.warm, d.counters); err != nil {
			t.Fatal(err)
		}
	})

	t.Run("while writes are refused, answers say that they are stale", func(t *testing.T) {
		d.SetFault(func(w http.ResponseWriter, call aws.Call, forward func(http.ResponseWriter)) {
			if strings.Contains(call.Action, "Get") || strings.Contains(call.Action, "Query") {
				forward(w)
			} else {
				throttle(w, call, forward)
			}
		})
		d.now = d.now.Add(view.StaleAfter)
		failed := d.pushAll(t.Context())
		if coverage, err := checkCounters(t.Context(), d.warm, d.counters); err != nil || failed != len(d.counters) || coverage.StaleTotal != failed {
			t.Fatalf("%d pushes failed: %+v, %v", failed, coverage, err)
		}
		d.recovers(t)
	})
}
