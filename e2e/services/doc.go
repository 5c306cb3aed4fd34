// Package services tests owners, runbooks and scores as a user meets them: a repository pushed from
// CI beside a fleet, and asked about through an MCP client.
package services
