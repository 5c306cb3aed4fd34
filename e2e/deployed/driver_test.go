package deployed

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rollcall/rollcall/e2e/internal/aws"
	"github.com/rollcall/rollcall/shared/storage/store"
	"github.com/rollcall/rollcall/shared/storage/store/dynamo"
	"github.com/rollcall/rollcall/shared/storage/store/storetest"
)

func TestDynamoDriver(t *testing.T) {
	t.Parallel()
	account := aws.StartAccount(t, aws.LoadTemplate(t, nil))
	table := dynamo.New(account.Config(aws.Operator), aws.TableName, time.Now)

	t.Run("keeps the contract", func(t *testing.T) {
		tables := 0
		storetest.Run(t, func(t *testing.T, now func() time.Time) store.Table {
			tables++
			name := fmt.Sprint("contract", tables)
			account.CreateTable(t, name)
			return dynamo.New(account.Config(aws.Operator), name, now)
		})
	})

	t.Run("a missing table is named", func(t *testing.T) {
		_, err := dynamo.New(account.Config(aws.Operator), "misspelt", time.Now).Query(t.Context(), store.Range{Partition: "p"})
		if !errors.Is(err, store.ErrUnavailable) || !strings.Contains(err.Error(), `no DynamoDB table "misspelt"`) {
			t.Fatalf("got %v", err)
		}
	})

	// loseFirstReply applies the next request, runs meanwhile, and reports a server error.
	loseFirstReply := func(t *testing.T, meanwhile func()) {
		var lost atomic.Bool
		t.Cleanup(func() { account.SetFault(nil) })
		account.SetFault(func(w http.ResponseWriter, _ aws.Call, forward func(http.ResponseWriter)) {
			if lost.Swap(true) {
				forward(w)
				return
			}
			forward(httptest.NewRecorder())
			meanwhile()
			aws.DynamoError(w, http.StatusInternalServerError, "InternalServerError", "the reply was lost")
		})
	}
	t.Run("a swap that is sent twice does not conflict with itself", func(t *testing.T) {
		loseFirstReply(t, func() {})
		if err := table.Swap(t.Context(), store.Item{Key: store.Key{Partition: "p", Sort: "twice"}, Version: 1}, 0); err != nil {
			t.Fatal(err)
		}
	})
	t.Run("a swap that may have been written is no conflict", func(t *testing.T) {
		key := store.Key{Partition: "p", Sort: "overtaken"}
		loseFirstReply(t, func() {
			if err := table.Swap(t.Context(), store.Item{Key: key, Version: 2}, 1); err != nil {
				t.Error(err)
			}
		})
		if err := table.Swap(t.Context(), store.Item{Key: key, Version: 1}, 0); !errors.Is(err, store.ErrUnavailable) {
			t.Fatalf("got %v", err)
		}
	})

	t.Run("a tenant's credentials reach its keys alone", func(t *testing.T) {
		function := account.Template.Functions()["IngestFunction"]
		cfg, role := account.Config("IngestRole"), function.Environment.Variables["ROLLCALL_DATA_ROLE"]
		// The bare table has no check of its own, so only the session policy can refuse.
		acme := dynamo.New(dynamo.TenantConfig(cfg, role, "acme"), aws.TableName, time.Now)
		for partition, want := range map[string]bool{"acme#catalog#": true, "acme2#catalog#": false, "acme#tokens#": false} {
			if _, err := acme.Query(t.Context(), store.Range{Partition: partition}); (err == nil) != want {
				t.Errorf("reading %s gave %v", partition, err)
			}
		}
		if _, err := acme.Get(t.Context(), store.Key{Partition: "acme#catalog#", Sort: "a"}, store.Key{Partition: "other#catalog#", Sort: "a"}); err == nil {
			t.Error("a batch with a foreign key was allowed")
		}
		if _, err := dynamo.New(cfg, aws.TableName, time.Now).Query(t.Context(), store.Range{Partition: "acme#catalog#"}); err == nil {
			t.Error("the function's own role reaches the table")
		}
	})
}
