// Nothing is readable unless it is permitted here. A tenant's own policies can only forbid.

@id("viewer-reads-operations")
permit (principal in Role::"viewer", action == Action::"read", resource)
when {
  resource in [
    Root::"resource", Root::"cluster", Root::"node", Root::"gitops", Root::"helm_release",
    Root::"event", Root::"connected", Root::"problem", Root::"change", Root::"image",
    Root::"manifest", Root::"proposal", Root::"object", Root::"alert", Root::"incident"
  ]
};

@id("viewer-reads-services")
permit (principal in Role::"viewer", action == Action::"read", resource)
when { resource in [Root::"entity", Root::"scorecard", Root::"repository", Root::"doc"] };

@id("viewer-reads-argo-applications")
permit (principal in Role::"viewer", action == Action::"read", resource in Kind::"argoproj.io/Application");

// An admin is also a viewer.
@id("admin-reads-audit")
permit (principal in Role::"admin", action == Action::"read", resource in Root::"audit");
