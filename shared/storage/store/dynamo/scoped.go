package dynamo

import (
	"context"
	"encoding/json"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/rollcall/rollcall/shared/storage/store"
)

const (
	// sessionLength is the most that STS gives a role that another role assumed.
	sessionLength = time.Hour
	renewBefore   = 5 * time.Minute
	// sessionsKept bounds the memory of a function that serves very many tenants.
	sessionsKept = 512
)

// Scoped opens each tenant with credentials of its own: a session of role, under a policy that reaches
// only that tenant's keys. Whatever the code above asks for, DynamoDB then refuses all others.
func Scoped(cfg aws.Config, table, role string) (store.Opener, error) {
	stores, err := lru.New[string, *store.Store](sessionsKept)
	if err != nil {
		return nil, err
	}
	return func(_ context.Context, tenantID string) (*store.Store, error) {
		if opened, ok := stores.Get(tenantID); ok {
			return opened, nil
		}
		// Bind refuses an id that holds a wildcard, before any session is asked for.
		opened, err := store.Bind(New(TenantConfig(cfg, role, tenantID), table, time.Now), tenantID)
		if err == nil {
			stores.Add(tenantID, opened)
		}
		return opened, err
	}, nil
}

// TenantConfig is cfg with one tenant's session of role, which is asked for at first use and then renewed.
func TenantConfig(cfg aws.Config, role, tenantID string) aws.Config {
	provider := stscreds.NewAssumeRoleProvider(sts.NewFromConfig(cfg), role, func(o *stscreds.AssumeRoleOptions) {
		o.RoleSessionName = "tenant-" + tenantID
		o.Duration = sessionLength
		o.Policy = new(sessionPolicy(tenantID))
	})
	cfg.Credentials = aws.NewCredentialsCache(provider, func(o *aws.CredentialsCacheOptions) { o.ExpiryWindow = renewBefore })
	return cfg
}

// sessionPolicy only narrows: the role names the table, and the actions allowed on each class of data.
// It lists the actions that have leading keys, because ForAllValues holds for a request with none.
func sessionPolicy(tenantID string) string {
	keys, _ := json.Marshal(tenantID + "#*") // A string always encodes.
	return `{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Resource":"*",` +
		`"Action":["dynamodb:BatchGetItem","dynamodb:Query","dynamodb:PutItem","dynamodb:UpdateItem","dynamodb:BatchWriteItem"],` +
		`"Condition":{"ForAllValues:StringLike":{"dynamodb:LeadingKeys":[` + string(keys) + `]}}}]}`
}
