openapi: 3.1.0
info:
  title: Rollcall
  version: "1"
  summary: A catalog of a Kubernetes fleet, over REST.
  description: >-
    The operations of the MCP tools, behind the same gate and with the same replies. The credential
    decides the tenant. Replies may gain fields; none is renamed or removed.
servers:
  - url: "{endpoint}"
    variables:
      endpoint:
        default: http://127.0.0.1:7420
        description: The endpoint, followed by /t/TENANT for a tenant with its own identity provider.
security:
  - bearer: []
paths:
  /v1/schema:
    get:
      operationId: listRoots
      summary: List the roots that the caller may read
      responses:
        "200":
          description: The roots.
          content:
            application/json:
              schema:
                type: object
                required: [roots]
                properties:
                  roots:
                    type: array
                    items:
                      type: object
                      required: [name, purpose]
                      properties:
                        name: {type: string}
                        purpose: {type: string}
        default: {$ref: "#/components/responses/Error"}
  /v1/schema/{root}:
    get:
      operationId: describeRoot
      summary: Describe a root's facets, their values in use, and example queries
      parameters:
        - $ref: "#/components/parameters/Root"
      responses:
        "200":
          description: The root.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Description"}
        default: {$ref: "#/components/responses/Error"}
  /v1/query:
    post:
      operationId: query
      summary: Filter, count or rank the rows of a root
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Query"}
            example: {from: resource, where: {status: Degraded, environment: prod}}
      responses:
        "200":
          description: One page of rows.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Reply"}
        default: {$ref: "#/components/responses/Error"}
  /v1/fetch/{root}:
    get:
      operationId: fetch
      summary: Get one thing by its id
      parameters:
        - $ref: "#/components/parameters/Root"
        - name: id
          in: query
          required: true
          description: "A row's id, a name, a pod's name, #N from the person's last listing, or @mark."
          schema: {type: string}
        - {name: detail, in: query, description: "One of the root's details, such as health.", schema: {type: string}}
        - {name: cursor, in: query, description: "The next_cursor of a proposal's last page.", schema: {type: string}}
        - {name: cluster, in: query, schema: {type: string}}
        - {name: namespace, in: query, schema: {type: string}}
        - {name: environment, in: query, schema: {type: string}}
        - {name: at, in: query, description: "Answer as of this time, or a time ago such as -2h.", schema: {type: string}}
      responses:
        "200": {$ref: "#/components/responses/Object"}
        default: {$ref: "#/components/responses/Error"}
  /v1/marks:
    get:
      operationId: listMarks
      summary: List the person's marks
      responses:
        "200": {$ref: "#/components/responses/Object"}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: mark
      summary: Name a thing, so that @name works as its id
      description: Needs marks:write. A name that is taken gives conflict.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name, id]
              properties:
                name: {type: string}
                id: {type: string}
                root: {type: string, default: resource}
                cluster: {type: string}
                namespace: {type: string}
                environment: {type: string}
      responses:
        "200": {$ref: "#/components/responses/Object"}
        default: {$ref: "#/components/responses/Error"}
  /v1/marks/{name}:
    delete:
      operationId: unmark
      summary: Remove a mark
      description: Needs marks:write.
      parameters:
        - $ref: "#/components/parameters/Name"
      responses:
        "200": {$ref: "#/components/responses/Object"}
        default: {$ref: "#/components/responses/Error"}
  /v1/proposals:
    post:
      operationId: propose
      summary: Record a patch to one workload, for a person to review
      description: Needs proposals:write. Nothing is applied. Proposals are read from the proposal root.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [id, patch, reason]
              properties:
                id: {type: string}
                patch: {type: object, description: A strategic merge patch.}
                reason: {type: string}
                dry_run: {type: boolean, description: "Check the patch, but do not record it."}
                cluster: {type: string}
                namespace: {type: string}
                environment: {type: string}
      responses:
        "200": {$ref: "#/components/responses/Object"}
        default: {$ref: "#/components/responses/Error"}
  /v1/metrics:
    get:
      operationId: metrics
      summary: Give the caller's problems and stale clusters as Prometheus gauges
      description: Needs operations:read and the query tool. A credential's scrapes are audited once an hour.
      responses:
        "200":
          description: rollcall_problem, rollcall_cluster_stale and rollcall_series_dropped, in the text format.
          content:
            text/plain:
              schema: {type: string}
        default: {$ref: "#/components/responses/Error"}
  /v1/whoami:
    get:
      operationId: whoAmI
      summary: Say who the credential is and what it may do
      responses:
        "200":
          description: The caller.
          content:
            application/json:
              schema:
                type: object
                required: [tenant, subject, person, scopes, tools, version]
                properties:
                  tenant: {type: string, description: "The tenant's id."}
                  credential: {type: string, description: "A token's id; never its secret."}
                  subject: {type: string}
                  person: {type: string, description: Whom calls are made for.}
                  person_name: {type: string, description: "Their name, where person is the identity provider's id."}
                  scopes: {$ref: "#/components/schemas/Names"}
                  roles: {$ref: "#/components/schemas/Names"}
                  groups: {$ref: "#/components/schemas/Names"}
                  narrow: {$ref: "#/components/schemas/Narrowing"}
                  source: {type: string, description: "What ingest:write covers, such as cluster/prod-eu."}
                  login: {type: boolean, description: True for a company login.}
                  expires: {type: string, format: date-time}
                  tools: {$ref: "#/components/schemas/Names"}
                  version: {type: string, description: "The server's version."}
        default: {$ref: "#/components/responses/Error"}
  /v1/tokens:
    get:
      operationId: listTokens
      summary: List the tokens that the caller may see, without their secrets
      responses:
        "200":
          description: The tokens.
          content:
            application/json:
              schema:
                type: object
                properties:
                  tokens: {type: array, items: {$ref: "#/components/schemas/Token"}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: createToken
      summary: Issue a token that holds no more than the caller does
      description: Needs a company login or admin:write.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
                - $ref: "#/components/schemas/Narrowing"
                - type: object
                  properties:
                    name: {type: string}
                    service_account: {type: boolean}
                    scopes: {$ref: "#/components/schemas/Names"}
                    role: {type: string, enum: [viewer, admin]}
                    repository: {type: string, description: "What ingest:write covers, in the place of one cluster."}
                    expires_in: {type: string, examples: [12h, 30d]}
      responses:
        "201":
          description: The token. This is the only reply that holds its secret.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Token"
                  - {type: object, required: [token], properties: {token: {type: string}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: revokeUser
      summary: Revoke all of one person's tokens
      parameters:
        - {name: user, in: query, required: true, schema: {type: string}}
      responses:
        "200": {$ref: "#/components/responses/Revoked"}
        default: {$ref: "#/components/responses/Error"}
  /v1/tokens/{id}:
    delete:
      operationId: revokeToken
      summary: Revoke a token
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      responses:
        "200": {$ref: "#/components/responses/Revoked"}
        default: {$ref: "#/components/responses/Error"}
  /v1/tenant:
    get:
      operationId: getTenant
      summary: Read the tenant's settings
      description: Needs admin:read or admin:write.
      responses:
        "200": {$ref: "#/components/responses/Settings"}
        default: {$ref: "#/components/responses/Error"}
    put:
      operationId: putTenant
      summary: Replace the tenant's settings, all but its identity provider
      description: Needs admin:write. The body is the tenant file of access.md, as JSON or YAML.
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object}
      responses:
        "200": {$ref: "#/components/responses/Settings"}
        default: {$ref: "#/components/responses/Error"}
  /v1/clusters/{name}:
    delete:
      operationId: removeCluster
      summary: Remove a cluster with its data, and revoke its collector's tokens
      description: Needs admin:write.
      parameters:
        - $ref: "#/components/parameters/Name"
      responses:
        "200": {$ref: "#/components/responses/Revoked"}
        default: {$ref: "#/components/responses/Error"}
  /v1/repositories/{name}:
    delete:
      operationId: removeRepository
      summary: Remove a repository with its data, and revoke its tokens
      description: Needs admin:write.
      parameters:
        - $ref: "#/components/parameters/Name"
      responses:
        "200": {$ref: "#/components/responses/Revoked"}
        default: {$ref: "#/components/responses/Error"}
  /healthz:
    get:
      operationId: health
      summary: Answer once the server can
      security: []
      responses:
        "200": {$ref: "#/components/responses/Object"}
components:
  securitySchemes:
    bearer:
      type: http
      scheme: bearer
      description: A Rollcall token, or an access token of the company's identity provider.
  parameters:
    Root: {name: root, in: path, required: true, schema: {type: string}, example: resource}
    Name: {name: name, in: path, required: true, schema: {type: string}}
  responses:
    Object:
      description: An object whose fields depend on what was asked for.
      content:
        application/json:
          schema: {type: object}
    Settings:
      description: The tenant's settings, whose keys access.md explains.
      content:
        application/json:
          schema:
            type: object
            properties:
              tenant: {type: string}
              provider: {type: object}
              client_id: {type: string}
              roles: {type: object, additionalProperties: {$ref: "#/components/schemas/Names"}}
              policies: {type: string}
              expected_differences: {$ref: "#/components/schemas/Names"}
              labels: {type: object}
              scorecard: {type: array, items: {type: object}}
              retention: {type: object}
              hubs: {$ref: "#/components/schemas/Names"}
              aliases: {type: object, additionalProperties: {$ref: "#/components/schemas/Names"}}
              audit: {type: string, enum: [best_effort, required]}
    Revoked:
      description: The ids of the tokens that were revoked.
      content:
        application/json:
          schema:
            type: object
            required: [revoked]
            properties:
              revoked: {$ref: "#/components/schemas/Names"}
    Error:
      description: >-
        400 for a request to correct, 401 for a bad credential, 403 for a missing scope, 404 for
        unknown_root and not_found, 409 for ambiguous_id and conflict, 413 for a body past the limit,
        429 for rate_limited (with Retry-After), 503 for unavailable.
      content:
        application/json:
          schema:
            type: object
            required: [error]
            properties:
              error: {$ref: "#/components/schemas/Error"}
  schemas:
    Names:
      type: array
      items: {type: string}
    Narrowing:
      type: object
      description: The limits of a token. An absent list sets none.
      properties:
        roots: {$ref: "#/components/schemas/Names"}
        tools: {$ref: "#/components/schemas/Names"}
        clusters: {$ref: "#/components/schemas/Names"}
        namespaces: {$ref: "#/components/schemas/Names"}
    Token:
      type: object
      required: [id, kind, name, person, scopes, role, created]
      properties:
        id: {type: string}
        kind: {type: string, enum: [personal, service_account]}
        name: {type: string}
        person: {type: string}
        person_name: {type: string}
        follows_groups: {type: boolean, description: The role lasts only while the tenant gives it to these groups.}
        scopes: {$ref: "#/components/schemas/Names"}
        role: {type: string}
        groups: {$ref: "#/components/schemas/Names"}
        narrow: {$ref: "#/components/schemas/Narrowing"}
        source: {type: string}
        created: {type: string, format: date-time}
        expires: {type: string, format: date-time}
        last_used: {type: string, format: date-time}
    Query:
      type: object
      required: [from]
      additionalProperties: false
      properties:
        from: {type: string, description: The root.}
        where:
          type: object
          description: >-
            Each facet with a value, a list (one of), or an object of the operators eq, ne, in, not_in,
            gt, gte, lt, lte, contains, prefix and exists. Terms are ANDed; any_of is a list of alternatives.
        filter: {type: string, description: "Terms in the style of kubectl's selectors."}
        search: {type: string}
        aggregate:
          type: object
          properties:
            op: {type: string, enum: [count, count_distinct, sum, avg, min, max], default: count}
            field: {type: string}
            group_by: {$ref: "#/components/schemas/Names"}
        select: {$ref: "#/components/schemas/Names"}
        expand: {$ref: "#/components/schemas/Names"}
        order_by: {type: string, examples: ["restart_count desc, name"]}
        limit: {type: integer, minimum: 1, maximum: 500}
        cursor: {type: string}
        at: {type: string, description: "Answer as of this time, or a time ago such as -2h."}
        remember: {type: boolean, description: "Make this reply the person's numbered listing."}
    Reply:
      type: object
      required: [rows, total]
      properties:
        rows: {type: array, items: {type: object}}
        total: {type: integer}
        next_cursor: {type: string}
        coverage: {$ref: "#/components/schemas/Coverage"}
        hints:
          type: array
          items:
            type: object
            required: [code]
            properties:
              code: {type: string}
              field: {type: string}
              value: {type: string}
              count: {type: integer}
              clusters: {$ref: "#/components/schemas/Names"}
              did_you_mean: {$ref: "#/components/schemas/Names"}
              message: {type: string}
    Coverage:
      type: object
      description: The clusters that an answer rests on. Each list holds ten at most, beside its total.
      required: [clusters]
      properties:
        clusters: {type: integer}
        repositories: {type: integer}
        as_of: {type: string, format: date-time}
        missing: {$ref: "#/components/schemas/Shortfalls"}
        missing_total: {type: integer}
        stale: {$ref: "#/components/schemas/Shortfalls"}
        stale_total: {type: integer}
        gaps: {$ref: "#/components/schemas/Shortfalls"}
        gaps_total: {type: integer}
    Shortfalls:
      type: array
      items:
        type: object
        required: [cluster]
        properties:
          cluster: {type: string}
          kinds: {$ref: "#/components/schemas/Names"}
          namespace: {type: string}
          cause: {type: string}
          as_of: {type: string, format: date-time}
    Description:
      type: object
      required: [root, purpose, facets]
      properties:
        root: {type: string}
        purpose: {type: string}
        facets:
          type: array
          items:
            type: object
            required: [name, type]
            properties:
              name: {type: string}
              type: {type: string}
              note: {type: string}
              values: {$ref: "#/components/schemas/Names"}
              values_query: {$ref: "#/components/schemas/Query"}
        operators: {type: object, additionalProperties: {type: string}}
        default_projection: {$ref: "#/components/schemas/Names"}
        required: {$ref: "#/components/schemas/Names"}
        aggregates: {$ref: "#/components/schemas/Names"}
        expands: {$ref: "#/components/schemas/Names"}
        details: {$ref: "#/components/schemas/Names"}
        limits: {type: object, additionalProperties: {type: integer}}
        grammar: {type: string}
        examples: {type: array, items: {$ref: "#/components/schemas/Query"}}
    Error:
      type: object
      required: [code, message]
      properties:
        code:
          type: string
          examples: [unknown_root, unknown_field, invalid_operator, invalid_value, invalid_query, not_found,
            ambiguous_id, limit_exceeded, rate_limited, unavailable, forbidden, conflict, unauthorized, insufficient_scope]
        field: {type: string}
        message: {type: string}
        did_you_mean: {$ref: "#/components/schemas/Names"}
        candidates:
          type: array
          items:
            type: object
            required: [id]
            properties:
              id: {type: string}
              cluster: {type: string}
              namespace: {type: string}
              status: {type: string}
        retry_after_seconds: {type: integer}
        coverage: {$ref: "#/components/schemas/Coverage"}
