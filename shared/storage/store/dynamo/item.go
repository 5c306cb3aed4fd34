package dynamo

import (
	"fmt"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/rollcall/rollcall/shared/storage/store"
)

// The attributes of an item. The first three are also named in template.yaml.
const (
	partitionAttribute = "pk"
	sortAttribute      = "sk"
	expiresAttribute   = "expires"
	valueAttribute     = "value"
	versionAttribute   = "version"
	// writeAttribute holds a random id of the Swap that wrote the item.
	writeAttribute = "write"
)

type attributes = map[string]types.AttributeValue

func text(s string) types.AttributeValue { return &types.AttributeValueMemberS{Value: s} }

func number(n int64) types.AttributeValue {
	return &types.AttributeValueMemberN{Value: strconv.FormatInt(n, 10)}
}

func encodeKey(key store.Key) attributes {
	return attributes{partitionAttribute: text(key.Partition), sortAttribute: text(key.Sort)}
}

func encode(item store.Item) attributes {
	encoded := encodeKey(item.Key)
	encoded[versionAttribute] = number(item.Version)
	if len(item.Value) > 0 {
		encoded[valueAttribute] = &types.AttributeValueMemberB{Value: item.Value}
	}
	if !item.Expires.IsZero() {
		encoded[expiresAttribute] = number(item.Expires.Unix())
	}
	return encoded
}

func decode(encoded attributes) (item store.Item, err error) {
	item.Partition, item.Sort = textOf(encoded, partitionAttribute), textOf(encoded, sortAttribute)
	if value, ok := encoded[valueAttribute].(*types.AttributeValueMemberB); ok {
		item.Value = value.Value
	}
	if _, expires := encoded[expiresAttribute]; expires {
		seconds, err := numberOf(encoded, expiresAttribute)
		if err != nil {
			return store.Item{}, err
		}
		item.Expires = time.Unix(seconds, 0).UTC()
	}
	item.Version, err = numberOf(encoded, versionAttribute)
	return item, err
}

func textOf(encoded attributes, name string) string {
	if s, ok := encoded[name].(*types.AttributeValueMemberS); ok {
		return s.Value
	}
	return ""
}

func numberOf(encoded attributes, name string) (int64, error) {
	n, ok := encoded[name].(*types.AttributeValueMemberN)
	if !ok {
		return 0, fmt.Errorf("an item has no number in %q, so Rollcall did not write it", name)
	}
	return strconv.ParseInt(n.Value, 10, 64)
}
