package dynamo

import (
	"context"
	"math"
	"sync"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/rollcall/rollcall/shared/storage/store"
)

// Get implements store.Table.
func (t *Table) Get(ctx context.Context, keys ...store.Key) ([]store.Item, error) {
	var wanted []attributes
	for _, key := range store.DistinctKeys(keys) {
		wanted = append(wanted, encodeKey(key))
	}
	var (
		mu    sync.Mutex
		found []attributes
	)
	err := inBatches(ctx, t, wanted, getBatch, func(ctx context.Context, batch []attributes) (left []attributes, err error) {
		out, err := t.client.BatchGetItem(ctx, &dynamodb.BatchGetItemInput{
			RequestItems: map[string]types.KeysAndAttributes{t.name: {Keys: batch, ConsistentRead: new(true)}},
		})
		if err != nil {
			return nil, err
		}
		mu.Lock()
		defer mu.Unlock()
		// Ranging, not indexing: a table given by its ARN need not come back under that name.
		for _, items := range out.Responses {
			found = append(found, items...)
		}
		for _, unprocessed := range out.UnprocessedKeys {
			left = append(left, unprocessed.Keys...)
		}
		return left, nil
	})
	if err != nil {
		return nil, t.failure(err)
	}
	return t.appendLive(nil, found)
}

// Query implements store.Table.
func (t *Table) Query(ctx context.Context, r store.Range) (items []store.Item, err error) {
	if !r.Valid() {
		return nil, nil
	}
	input := &dynamodb.QueryInput{
		TableName:                 &t.name,
		ConsistentRead:            new(true),
		ScanIndexForward:          new(!r.Descending),
		KeyConditionExpression:    new(partitionAttribute + " = :partition"),
		ExpressionAttributeValues: attributes{":partition": text(r.Partition)},
	}
	if r.Prefix != "" {
		*input.KeyConditionExpression += " AND begins_with(" + sortAttribute + ", :prefix)"
		input.ExpressionAttributeValues[":prefix"] = text(r.Prefix)
	} else if r.From != "" {
		*input.KeyConditionExpression += " AND " + sortAttribute + " >= :from"
		input.ExpressionAttributeValues[":from"] = text(r.From)
	}
	// DynamoDB's limit counts expired items too, so pages grow until a run of them is passed.
	for pageSize := min(r.Limit, math.MaxInt16); ; pageSize = min(4*pageSize, math.MaxInt16) {
		if r.Limit > 0 {
			input.Limit = new(int32(pageSize))
		}
		page, err := t.client.Query(ctx, input)
		if err != nil {
			return nil, t.failure(err)
		}
		if items, err = t.appendLive(items, page.Items); err != nil {
			return nil, err
		}
		if r.Limit > 0 && len(items) >= r.Limit {
			return items[:r.Limit], nil
		}
		if len(page.LastEvaluatedKey) == 0 {
			return items, nil
		}
		input.ExclusiveStartKey = page.LastEvaluatedKey
	}
}

// appendLive leaves out expired items, which DynamoDB keeps serving for days.
func (t *Table) appendLive(items []store.Item, found []attributes) ([]store.Item, error) {
	now := t.now()
	for _, encoded := range found {
		item, err := decode(encoded)
		if err != nil {
			return nil, t.failure(err)
		}
		if !item.Expired(now) {
			items = append(items, item)
		}
	}
	return items, nil
}
