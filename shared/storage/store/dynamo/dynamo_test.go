package dynamo

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"

	"github.com/rollcall/rollcall/shared/storage/store"
)

// The contract runs against moto in e2e/deployed. These are the replies that moto never gives.

type request struct {
	RequestItems struct{ T json.RawMessage }
}

// scripted is a table whose server answers with reply, given how many requests came before.
func scripted(t *testing.T, reply func(earlier int, r request) (status int, body string)) *Table {
	var mu sync.Mutex
	requests := 0
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		var decoded request
		if err := json.NewDecoder(r.Body).Decode(&decoded); err != nil {
			return
		}
		status, body := reply(requests, decoded)
		requests++
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}))
	t.Cleanup(server.Close)
	table := New(aws.Config{Region: "test", BaseEndpoint: &server.URL, Credentials: credentials.NewStaticCredentialsProvider("a", "b", "")}, "T", time.Now)
	table.pause = func(int) time.Duration { return 0 }
	return table
}

func refusal(kind string) (int, string) {
	return http.StatusBadRequest, `{"__type":"com.amazonaws.dynamodb.v20120810#` + kind + `"}`
}

func someKeys(n int) (keys []store.Key) {
	for i := range n {
		keys = append(keys, store.Key{Partition: "p", Sort: fmt.Sprint(i)})
	}
	return keys
}

func TestGetFinishesABatchThatComesOneItemAtATime(t *testing.T) {
	table := scripted(t, func(_ int, r request) (int, string) {
		var batch struct {
			Keys           []json.RawMessage
			ConsistentRead bool
		}
		if err := json.Unmarshal(r.RequestItems.T, &batch); err != nil || !batch.ConsistentRead {
			return refusal("ValidationException")
		}
		item := strings.Replace(string(batch.Keys[0]), "{", `{"version":{"N":"1"},`, 1)
		left, _ := json.Marshal(batch.Keys[1:])
		return http.StatusOK, fmt.Sprintf(`{"Responses":{"T":[%s]},"UnprocessedKeys":{"T":{"Keys":%s}}}`, item, left)
	})
	items, err := table.Get(t.Context(), someKeys(3*maxAttempts)...)
	distinct := map[store.Key]bool{}
	for _, item := range items {
		distinct[item.Key] = true
	}
	if err != nil || len(items) != 3*maxAttempts || len(distinct) != len(items) {
		t.Fatalf("got %d items, %d distinct, %v", len(items), len(distinct), err)
	}
}

func TestAStalledBatchIsRetriedUpToItsLimit(t *testing.T) {
	for stalls, want := range map[int]error{maxAttempts - 1: nil, maxAttempts: store.ErrUnavailable} {
		table := scripted(t, func(earlier int, r request) (int, string) {
			if earlier < stalls {
				return http.StatusOK, fmt.Sprintf(`{"UnprocessedItems":{"T":%s}}`, r.RequestItems.T)
			}
			return http.StatusOK, `{}`
		})
		if err := table.Delete(t.Context(), someKeys(2)...); !errors.Is(err, want) {
			t.Errorf("after %d stalls got %v, want %v", stalls, err, want)
		}
	}
}

func TestThrottlingIsRetriedUpToItsLimit(t *testing.T) {
	for throttles, want := range map[int]error{maxAttempts - 1: store.ErrConflict, maxAttempts: store.ErrUnavailable} {
		table := scripted(t, func(earlier int, _ request) (int, string) {
			if earlier < throttles {
				return refusal("ProvisionedThroughputExceededException")
			}
			// A throttled attempt wrote nothing, so this conflict is certain.
			return refusal("ConditionalCheckFailedException")
		})
		if err := table.Swap(t.Context(), store.Item{Key: someKeys(1)[0]}, 1); !errors.Is(err, want) {
			t.Errorf("after %d throttles got %v, want %v", throttles, err, want)
		}
	}
}

func TestAFailedPageGivesNoPartOfTheRange(t *testing.T) {
	table := scripted(t, func(earlier int, _ request) (int, string) {
		if earlier > 0 {
			return http.StatusInternalServerError, `{}`
		}
		return http.StatusOK, `{"Items":[{"pk":{"S":"p"},"sk":{"S":"a"},"version":{"N":"1"}}],"LastEvaluatedKey":{"pk":{"S":"p"},"sk":{"S":"a"}}}`
	})
	if items, err := table.Query(t.Context(), store.Range{Partition: "p"}); items != nil || !errors.Is(err, store.ErrUnavailable) {
		t.Fatalf("got %v, %v", items, err)
	}
}
