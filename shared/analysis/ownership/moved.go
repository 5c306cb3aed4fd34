package ownership

import "github.com/rollcall/rollcall/shared/model/backstage"

// Deprecated: these names are in package backstage.
const (
	API, Component, Domain, Group = backstage.API, backstage.Component, backstage.Domain, backstage.Group
	Resource, System, User        = backstage.Resource, backstage.System, backstage.User
	OpsgenieKey, PagerDutyKey     = backstage.OpsgenieKey, backstage.PagerDutyKey
)

// Deprecated: these names are in package backstage.
var (
	RemoteKey, RunbookSubject, Some = backstage.RemoteKey, backstage.RunbookSubject, backstage.Some
	SplitFileURL, SplitRef, Tier    = backstage.SplitFileURL, backstage.SplitRef, backstage.Tier
)

// Deprecated: use backstage.Ref.
type Ref = backstage.Ref
