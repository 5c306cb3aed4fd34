package dynamo

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/rollcall/rollcall/shared/storage/store"
)

const (
	isLive    = "(attribute_not_exists(#expires) OR #expires > :now)"
	isExpired = "#expires <= :now"
)

// Put implements store.Table. One item goes by PutItem, so that a role can be allowed to append
// without BatchWriteItem, which also deletes.
func (t *Table) Put(ctx context.Context, items ...store.Item) error {
	if err := store.CheckWrite(items...); err != nil {
		return err
	}
	if len(items) == 1 {
		_, err := t.client.PutItem(ctx, &dynamodb.PutItemInput{TableName: &t.name, Item: encode(items[0])})
		return t.failure(err)
	}
	var requests []types.WriteRequest
	seen := make(map[store.Key]bool, len(items))
	// A batch may not repeat a key, and the last write is the one that counts.
	for _, item := range slices.Backward(items) {
		if !seen[item.Key] {
			seen[item.Key] = true
			requests = append(requests, types.WriteRequest{PutRequest: &types.PutRequest{Item: encode(item)}})
		}
	}
	return t.writeAll(ctx, requests)
}

// Delete implements store.Table.
func (t *Table) Delete(ctx context.Context, keys ...store.Key) error {
	var requests []types.WriteRequest
	for _, key := range store.DistinctKeys(keys) {
		requests = append(requests, types.WriteRequest{DeleteRequest: &types.DeleteRequest{Key: encodeKey(key)}})
	}
	return t.writeAll(ctx, requests)
}

func (t *Table) writeAll(ctx context.Context, requests []types.WriteRequest) error {
	return t.failure(inBatches(ctx, t, requests, writeBatch, func(ctx context.Context, batch []types.WriteRequest) (left []types.WriteRequest, err error) {
		out, err := t.client.BatchWriteItem(ctx, &dynamodb.BatchWriteItemInput{RequestItems: map[string][]types.WriteRequest{t.name: batch}})
		if err != nil {
			return nil, err
		}
		for _, unprocessed := range out.UnprocessedItems {
			left = append(left, unprocessed...)
		}
		return left, nil
	}))
}

// Swap implements store.Table. ErrConflict promises that nothing was written, and callers discard their
// work on it, so a request that is sent again after a lost reply must not conflict with itself.
func (t *Table) Swap(ctx context.Context, item store.Item, was int64) error {
	if err := store.CheckWrite(item); err != nil {
		return err
	}
	condition := "#version = :was AND " + isLive
	switch was {
	case 0:
		condition = "attribute_not_exists(#version) OR #version = :was OR " + isExpired
	case store.AnyOlder:
		condition, was = "attribute_not_exists(#version) OR #version < :was OR "+isExpired, item.Version
	}
	encoded := encode(item)
	encoded[writeAttribute] = text(rand.Text()[:13])
	var attempts doubtTracker
	_, err := t.client.PutItem(ctx, &dynamodb.PutItemInput{
		TableName:                 &t.name,
		Item:                      encoded,
		ConditionExpression:       new("#write = :write OR " + condition),
		ExpressionAttributeNames:  map[string]string{"#version": versionAttribute, "#expires": expiresAttribute, "#write": writeAttribute},
		ExpressionAttributeValues: attributes{":was": number(was), ":now": number(t.now().Unix()), ":write": encoded[writeAttribute]},
	}, attempts.watch)
	switch {
	case !conditionFailed(err):
		return t.failure(err)
	case attempts.inDoubt:
		return t.failure(errors.New("a reply was lost and another writer has changed the item since, so the outcome is unknown"))
	default:
		return store.ErrConflict
	}
}

// doubtTracker notes an attempt that failed in a way that may have been applied.
type doubtTracker struct {
	aws.Retryer
	inDoubt bool
}

func (d *doubtTracker) watch(o *dynamodb.Options) { d.Retryer, o.Retryer = o.Retryer, d }

func (d *doubtTracker) RetryDelay(attempt int, err error) (time.Duration, error) {
	if !retry.IsErrorThrottles(retry.DefaultThrottles).IsErrorThrottle(err).Bool() {
		d.inDoubt = true
	}
	return d.Retryer.RetryDelay(attempt, err)
}

// Add implements store.Table. After a lost reply it may add twice, so a counter can skip but never repeat.
func (t *Table) Add(ctx context.Context, key store.Key, delta int64, expires time.Time) (int64, error) {
	if !key.Valid() {
		return 0, store.ErrBadKey
	}
	values := attributes{":delta": number(delta), ":now": number(t.now().Unix())}
	add, restart := "ADD #version :delta REMOVE #expires", "SET #version = :delta REMOVE #expires"
	if !expires.IsZero() {
		values[":expires"] = number(expires.Unix())
		add, restart = "ADD #version :delta SET #expires = :expires", "SET #version = :delta, #expires = :expires"
	}
	// An expired counter is still there, and starts again. If another writer got to that first, it is live.
	var err error
	for _, step := range []struct{ update, condition string }{{add, isLive}, {restart, isExpired}, {add, isLive}} {
		var out *dynamodb.UpdateItemOutput
		out, err = t.client.UpdateItem(ctx, &dynamodb.UpdateItemInput{
			TableName:                 &t.name,
			Key:                       encodeKey(key),
			UpdateExpression:          &step.update,
			ConditionExpression:       &step.condition,
			ExpressionAttributeNames:  map[string]string{"#version": versionAttribute, "#expires": expiresAttribute},
			ExpressionAttributeValues: values,
			ReturnValues:              types.ReturnValueAllNew,
		})
		if err == nil {
			sum, err := numberOf(out.Attributes, versionAttribute)
			return sum, t.failure(err)
		}
		if !conditionFailed(err) {
			break
		}
	}
	return 0, t.failure(err)
}

func conditionFailed(err error) bool {
	_, failed := errors.AsType[*types.ConditionalCheckFailedException](err)
	return failed
}

func (t *Table) failure(err error) error {
	if _, missing := errors.AsType[*types.ResourceNotFoundException](err); missing {
		err = fmt.Errorf("there is no DynamoDB table %q in %s", t.name, t.client.Options().Region)
	}
	return store.Unavailable(err)
}
