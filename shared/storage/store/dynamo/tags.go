package dynamo

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
)

// Tags are the table's own, where template.yaml leaves the settings that an operator's commands must know.
func (t *Table) Tags(ctx context.Context) (map[string]string, error) {
	described, err := t.client.DescribeTable(ctx, &dynamodb.DescribeTableInput{TableName: &t.name})
	if err != nil {
		return nil, fmt.Errorf("describing the table %s: %w", t.name, err)
	}
	tags := map[string]string{}
	for request := (dynamodb.ListTagsOfResourceInput{ResourceArn: described.Table.TableArn}); ; {
		page, err := t.client.ListTagsOfResource(ctx, &request)
		if err != nil {
			return nil, fmt.Errorf("listing the tags of the table %s: %w", t.name, err)
		}
		for _, tag := range page.Tags {
			tags[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
		}
		if request.NextToken = page.NextToken; page.NextToken == nil {
			return tags, nil
		}
	}
}
