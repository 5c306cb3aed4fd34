tenant: acme
provider:
  issuer: https://login.example.com/oauth2/default
  audience: https://rollcall.example.com/t/acme/mcp
client_id: 0012345
roles:
  admin: [platform]
policies: |
  @id("contractors-stay-out-of-prod")
  forbid (principal in Group::"contractors", action, resource)
  when { resource.environment == "prod" };
expected_differences: [AWS_REGION]
labels:
  owner: example.com/squad
scorecard:
  - name: three-replicas
    description: Production services run at least three replicas.
    where: {environment: prod}
    check: {replicas: {gte: 3}}
    fix: Raise spec.replicas.
retention:
  audit_days: 90
