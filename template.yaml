AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: Rollcall, a catalog of Kubernetes fleets for people and their agents. See docs/deploy.md.

Parameters:
  DomainName:
    Type: String
    Default: ""
    AllowedPattern: ^([a-z0-9-]+(\.[a-z0-9-]+)+)?$
    ConstraintDescription: must be a host name in lower case, with no https://
    Description: The endpoint's host name. Company sign-in and /t/{tenant} need one; tokens do not.
  CertificateArn:
    Type: String
    Default: ""
    Description: An ACM certificate for DomainName, in this region.
  HostedZoneId:
    Type: String
    Default: ""
    Description: The Route 53 zone to add DomainName to. Without one, point the name at the output DomainTarget.
  OAuth:
    Type: String
    Default: auto
    AllowedValues: [auto, "true", "false"]
    Description: Company sign-in. With auto it is on when DomainName, OidcIssuer and OidcAudience are set.
  OidcIssuer:
    Type: String
    Default: ""
    AllowedPattern: ^(https://[^\s?#]+)?$
    ConstraintDescription: must be an https:// address
    Description: The identity provider's issuer URL, exactly as its tokens spell it.
  OidcAudience:
    Type: String
    Default: ""
    Description: The audience of access tokens for Rollcall.
  OidcClientId:
    Type: String
    Default: ""
    Description: The public client that the CLI and the console sign in as.
  OidcTenantClaim:
    Type: String
    Default: ""
    Description: The claim that names a tenant. Without one, every login at /mcp is the default tenant's.
  OidcPersonClaim:
    Type: String
    Default: ""
    Description: The claim that identifies a person, if not sub.
  OidcGroupsClaim:
    Type: String
    Default: ""
    Description: The claim that lists groups, if not one of the usual ones.
  OidcScopeClaim:
    Type: String
    Default: ""
    Description: The claim that lists scopes, if not one of the usual ones.
  OidcScopePrefix:
    Type: String
    Default: ""
    Description: What goes before Rollcall's scopes when they are asked for.
  OidcScopeMap:
    Type: String
    Default: ""
    Description: VALUE=SCOPE pairs, separated by commas, that turn claim values into scopes.
  OidcDefaultScopes:
    Type: String
    Default: ""
    Description: Scopes for every login, separated by commas, if the provider cannot issue them.
  OidcLoginScopes:
    Type: String
    Default: ""
    Description: The scopes that clients are told to ask for, separated by commas, if not Rollcall's own.
  Manifests:
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
    Description: Serve the manifest root.
  CallsPerMinute:
    Type: Number
    Default: 600
    MinValue: 0
    Description: The limit for each credential. 0 is no limit.
  RequestsPerSecond:
    Type: Number
    Default: 200
    MinValue: 1
    Description: The steady limit for each API, over all tenants.
  RequestBurst:
    Type: Number
    Default: 400
    MinValue: 1
    Description: The burst limit for each API, over all tenants.
  LogRetentionDays:
    Type: Number
    Default: 30
    AllowedValues: [1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2192, 2557, 2922, 3288, 3653]
    Description: How long the functions' logs are kept.
  AlarmEmail:
    Type: String
    Default: ""
    Description: An address to subscribe to the alarms' topic.

Rules:
  DomainNeedsCertificate:
    RuleCondition: !Not [!Equals [!Ref DomainName, ""]]
    Assertions:
      - Assert: !Not [!Equals [!Ref CertificateArn, ""]]
        AssertDescription: DomainName needs CertificateArn.
  RequiredSignInMustResolve:
    RuleCondition: !Equals [!Ref OAuth, "true"]
    Assertions:
      - Assert: !And
          - !Not [!Equals [!Ref DomainName, ""]]
          - !Not [!Equals [!Ref OidcIssuer, ""]]
          - !Not [!Equals [!Ref OidcAudience, ""]]
        AssertDescription: OAuth=true needs DomainName, OidcIssuer and OidcAudience.

Conditions:
  HasDomain: !Not [!Equals [!Ref DomainName, ""]]
  HasZone: !And [!Condition HasDomain, !Not [!Equals [!Ref HostedZoneId, ""]]]
  HasSignIn: !And
    - !Condition HasDomain
    - !Not [!Equals [!Ref OAuth, "false"]]
    - !Not [!Equals [!Ref OidcIssuer, ""]]
    - !Not [!Equals [!Ref OidcAudience, ""]]
  HasLoginScopes: !Not [!Equals [!Ref OidcLoginScopes, ""]]
  HasAlarmEmail: !Not [!Equals [!Ref AlarmEmail, ""]]

Globals:
  Function:
    Runtime: provided.al2023
    Architectures: [arm64]
    Handler: bootstrap
    LoggingConfig:
      LogFormat: JSON
      LogGroup: !Ref Logs
    Environment:
      Variables:
        ROLLCALL_TABLE: !Ref Table
        ROLLCALL_PUBLIC_URL: !If [HasDomain, !Sub "https://${DomainName}", ""]
  Api:
    OpenApiVersion: 3.0.1
    EndpointConfiguration:
      Type: REGIONAL
    # Otherwise a change of parameters alone would not reach the stage.
    AlwaysDeploy: true

Resources:
  Table:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - {AttributeName: pk, AttributeType: S}
        - {AttributeName: sk, AttributeType: S}
      KeySchema:
        - {AttributeName: pk, KeyType: HASH}
        - {AttributeName: sk, KeyType: RANGE}
      TimeToLiveSpecification: {AttributeName: expires, Enabled: true}
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}
      # `rollcall tenant apply` reads these, so as not to give a tenant the deployment's own provider.
      Tags:
        - {Key: "rollcall:oidc-issuer", Value: !If [HasSignIn, !Ref OidcIssuer, none]}
        - {Key: "rollcall:oidc-audience", Value: !If [HasSignIn, !Ref OidcAudience, none]}

  # Functions. Lambda gives processor time in proportion to memory: 1769 MB is one whole core.
  # It is for the processor that MCP and ingest have that much: docs/performance.md has what they use.

  AuthorizerFunction:
    Type: AWS::Serverless::Function
    Properties:
      Description: Checks each request's credential.
      CodeUri: dist/lambda/authorizer.zip
      MemorySize: 512
      Timeout: 15
      Role: !GetAtt AuthorizerRole.Arn
      Environment:
        Variables:
          ROLLCALL_OAUTH: !Ref OAuth
          ROLLCALL_OIDC_ISSUER: !Ref OidcIssuer
          ROLLCALL_OIDC_AUDIENCE: !Ref OidcAudience
          ROLLCALL_OIDC_CLIENT_ID: !Ref OidcClientId
          ROLLCALL_OIDC_TENANT_CLAIM: !Ref OidcTenantClaim
          ROLLCALL_OIDC_PERSON_CLAIM: !Ref OidcPersonClaim
          ROLLCALL_OIDC_GROUPS_CLAIM: !Ref OidcGroupsClaim
          ROLLCALL_OIDC_SCOPE_CLAIM: !Ref OidcScopeClaim
          ROLLCALL_OIDC_SCOPE_PREFIX: !Ref OidcScopePrefix
          ROLLCALL_OIDC_SCOPE_MAP: !Ref OidcScopeMap
          ROLLCALL_OIDC_DEFAULT_SCOPES: !Ref OidcDefaultScopes
          ROLLCALL_OIDC_LOGIN_SCOPES: !Ref OidcLoginScopes

  McpFunction:
    Type: AWS::Serverless::Function
    Properties:
      Description: Answers MCP and REST, and serves discovery and the console.
      CodeUri: dist/lambda/mcp.zip
      MemorySize: 1769
      Timeout: 28
      Role: !GetAtt McpRole.Arn
      Environment:
        Variables:
          # Most of the heap is cached indexes, so the default would nearly double it with garbage.
          GOGC: "20"
          ROLLCALL_DATA_ROLE: !GetAtt McpDataRole.Arn
          ROLLCALL_MANIFESTS: !Ref Manifests
          ROLLCALL_RATE_LIMIT: !Ref CallsPerMinute
          ROLLCALL_OAUTH: !Ref OAuth
          ROLLCALL_OIDC_ISSUER: !Ref OidcIssuer
          ROLLCALL_OIDC_AUDIENCE: !Ref OidcAudience
          ROLLCALL_OIDC_CLIENT_ID: !Ref OidcClientId
          ROLLCALL_OIDC_TENANT_CLAIM: !Ref OidcTenantClaim
          ROLLCALL_OIDC_PERSON_CLAIM: !Ref OidcPersonClaim
          ROLLCALL_OIDC_GROUPS_CLAIM: !Ref OidcGroupsClaim
          ROLLCALL_OIDC_SCOPE_CLAIM: !Ref OidcScopeClaim
          ROLLCALL_OIDC_SCOPE_PREFIX: !Ref OidcScopePrefix
          ROLLCALL_OIDC_SCOPE_MAP: !Ref OidcScopeMap
          ROLLCALL_OIDC_DEFAULT_SCOPES: !Ref OidcDefaultScopes
          ROLLCALL_OIDC_LOGIN_SCOPES: !Ref OidcLoginScopes

  IngestFunction:
    Type: AWS::Serverless::Function
    Properties:
      Description: Takes collectors' pushes.
      CodeUri: dist/lambda/ingest.zip
      MemorySize: 1769
      Timeout: 28
      Role: !GetAtt IngestRole.Arn
      Environment:
        Variables:
          ROLLCALL_DATA_ROLE: !GetAtt IngestDataRole.Arn

  AdminFunction:
    Type: AWS::Serverless::Function
    Properties:
      Description: Manages a tenant's tokens, settings and sources.
      CodeUri: dist/lambda/admin.zip
      MemorySize: 512
      Timeout: 28
      Role: !GetAtt AdminRole.Arn
      Environment:
        Variables:
          ROLLCALL_DATA_ROLE: !GetAtt AdminDataRole.Arn
          ROLLCALL_RATE_LIMIT: !Ref CallsPerMinute

  WatchdogFunction:
    Type: AWS::Serverless::Function
    Properties:
      Description: Counts the collectors that have gone silent.
      CodeUri: dist/lambda/watchdog.zip
      MemorySize: 256
      Timeout: 240
      Role: !GetAtt WatchdogRole.Arn
      Environment:
        Variables:
          ROLLCALL_DATA_ROLE: !GetAtt WatchdogDataRole.Arn
      Events:
        Timer:
          Type: Schedule
          Properties:
            Schedule: rate(5 minutes)
      # The next run is only minutes away.
      EventInvokeConfig:
        MaximumRetryAttempts: 0

  # Roles. A partition key is <tenant id>#<class>#<name>. Only the authorizer's own role reaches the table.
  # Every other function assumes its data role once for each tenant, with a session policy for <tenant id>#*,
  # so the data role says which classes and the session says whose.
  # One statement must cover all the keys of a batch.

  WriteLogs:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: ["logs:CreateLogStream", "logs:PutLogEvents"], Resource: !GetAtt Logs.Arn}

  # It learns the tenant from the credential, so it cannot be limited to one. It cannot read a catalog.
  AuthorizerRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}
      ManagedPolicyArns: [!Ref WriteLogs]
      Policies:
        - PolicyName: table
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["dynamodb:BatchGetItem"]
                Resource: !GetAtt Table.Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys: ["*#tokens#", "*#settings#", "*#limits#"]
              - Effect: Allow
                Action: ["dynamodb:PutItem"]
                Resource: !GetAtt Table.Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys: ["*#limits#"]

  McpRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}
      ManagedPolicyArns: [!Ref WriteLogs]

  McpAssumesDataRole:
    Type: AWS::IAM::RolePolicy
    Properties:
      RoleName: !Ref McpRole
      PolicyName: assume-data-role
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: "sts:AssumeRole", Resource: !GetAtt McpDataRole.Arn}

  # It cannot write a catalog, read a token or delete from the audit log.
  McpDataRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Principal: {AWS: !GetAtt McpRole.Arn}, Action: "sts:AssumeRole"}
      Policies:
        - PolicyName: table
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["dynamodb:BatchGetItem", "dynamodb:Query"]
                Resource: !GetAtt Table.Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys: ["*#catalog#*", "*#settings#", "*#audit#", "*#marks#", "*#proposals#"]
              - Effect: Allow
                Action: ["dynamodb:UpdateItem"]
                Resource: !GetAtt Table.Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys: ["*#limits#"]
              - Effect: Allow
                Action: ["dynamodb:PutItem"]
                Resource: !GetAtt Table.Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys: ["*#audit#"]
              - Effect: Allow
                Action: ["dynamodb:PutItem", "dynamodb:BatchWriteItem"]
                Resource: !GetAtt Table.Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys: ["*#marks#", "*#proposals#"]

  IngestRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}
      ManagedPolicyArns: [!Ref WriteLogs]

  IngestAssumesDataRole:
    Type: AWS::IAM::RolePolicy
    Properties:
      RoleName: !Ref IngestRole
      PolicyName: assume-data-role
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: "sts:AssumeRole", Resource: !GetAtt IngestDataRole.Arn}

  # The only writer of snapshots.
  IngestDataRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Principal: {AWS: !GetAtt IngestRole.Arn}, Action: "sts:AssumeRole"}
      Policies:
        - PolicyName: table
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["dynamodb:BatchGetItem", "dynamodb:Query", "dynamodb:PutItem", "dynamodb:BatchWriteItem"]
                Resource: !GetAtt Table.Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys: ["*#catalog#*"]
              - Effect: Allow
                Action: ["dynamodb:UpdateItem"]
                Resource: !GetAtt Table.Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys: ["*#catalog#"]
              - Effect: Allow
                Action: ["dynamodb:BatchGetItem"]
                Resource: !GetAtt Table.Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys: ["*#settings#"]
              - Effect: Deny
                Action: "dynamodb:*"
                Resource: !GetAtt Table.Arn
                Condition:
                  ForAnyValue:StringLike:
                    dynamodb:LeadingKeys: ["directory#*"]

  AdminRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}
      ManagedPolicyArns: [!Ref WriteLogs]

  AdminAssumesDataRole:
    Type: AWS::IAM::RolePolicy
    Properties:
      RoleName: !Ref AdminRole
      PolicyName: assume-data-role
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: "sts:AssumeRole", Resource: !GetAtt AdminDataRole.Arn}

  # It writes to a catalog to expect and remove sources. The list of tenants is the operator's alone.
  AdminDataRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Principal: {AWS: !GetAtt AdminRole.Arn}, Action: "sts:AssumeRole"}
      Policies:
        - PolicyName: table
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["dynamodb:BatchGetItem", "dynamodb:Query", "dynamodb:PutItem", "dynamodb:BatchWriteItem"]
                Resource: !GetAtt Table.Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys: ["*#catalog#*", "*#tokens#", "*#limits#"]
              - Effect: Allow
                Action: ["dynamodb:UpdateItem"]
                Resource: !GetAtt Table.Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys: ["*#catalog#"]
              - Effect: Allow
                Action: ["dynamodb:BatchGetItem", "dynamodb:PutItem"]
                Resource: !GetAtt Table.Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys: ["*#settings#"]
              - Effect: Allow
                Action: ["dynamodb:UpdateItem"]
                Resource: !GetAtt Table.Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys: ["*#limits#"]
              - Effect: Allow
                Action: ["dynamodb:PutItem"]
                Resource: !GetAtt Table.Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys: ["*#audit#"]
              - Effect: Deny
                Action: "dynamodb:*"
                Resource: !GetAtt Table.Arn
                Condition:
                  ForAnyValue:StringLike:
                    dynamodb:LeadingKeys: ["directory#*"]

  WatchdogRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}
      ManagedPolicyArns: [!Ref WriteLogs]

  WatchdogAssumesDataRole:
    Type: AWS::IAM::RolePolicy
    Properties:
      RoleName: !Ref WatchdogRole
      PolicyName: assume-data-role
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: "sts:AssumeRole", Resource: !GetAtt WatchdogDataRole.Arn}

  # It reads the list of tenants, and when each source was last heard from.
  WatchdogDataRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Principal: {AWS: !GetAtt WatchdogRole.Arn}, Action: "sts:AssumeRole"}
      Policies:
        - PolicyName: table
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["dynamodb:BatchGetItem", "dynamodb:Query"]
                Resource: !GetAtt Table.Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys: ["*#catalog#*", "*#settings#"]

  # The API.

  Api:
    Type: AWS::Serverless::Api
    Properties:
      StageName: live
      MethodSettings:
        - ResourcePath: /*
          HttpMethod: "*"
          ThrottlingRateLimit: !Ref RequestsPerSecond
          ThrottlingBurstLimit: !Ref RequestBurst
      DefinitionBody:
        openapi: 3.0.1
        info:
          title: !Sub "${AWS::StackName}"
          version: "1"
        # Pushes are binary, and a reply is matched on the first Accept value, which browsers choose.
        x-amazon-apigateway-binary-media-types: ["*/*"]
        components:
          securitySchemes:
            rollcall:
              type: apiKey
              name: Unused
              in: header
              x-amazon-apigateway-authtype: custom
              x-amazon-apigateway-authorizer:
                type: request
                # A cached result would let a revoked token go on working.
                authorizerResultTtlInSeconds: 0
                authorizerUri: !Sub "arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${AuthorizerFunction.Arn}/invocations"
        # API Gateway renames a function's WWW-Authenticate, so the challenges have to be made here.
        x-amazon-apigateway-gateway-responses:
          UNAUTHORIZED:
            statusCode: "401"
            responseParameters:
              gatewayresponse.header.WWW-Authenticate: !If
                - HasSignIn
                - !If
                  - HasLoginScopes
                  - !Join
                    - ""
                    - - !Sub >-
                        'Bearer realm="rollcall", resource_metadata="https://${DomainName}/.well-known/oauth-protected-resource/mcp", scope="
                      - !Join [" ", !Split [",", !Join [",", !Split [", ", !Ref OidcLoginScopes]]]]
                      - "\"'"
                  - !Sub >-
                    'Bearer realm="rollcall", resource_metadata="https://${DomainName}/.well-known/oauth-protected-resource/mcp", scope="${OidcScopePrefix}operations:read ${OidcScopePrefix}catalog:read ${OidcScopePrefix}repositories:read"'
                - >-
                  'Bearer realm="rollcall"'
            responseTemplates:
              application/json: '{"error":{"code":"unauthorized","message":"this route needs a valid bearer token"}}'
          ACCESS_DENIED:
            statusCode: "403"
            responseParameters:
              gatewayresponse.header.WWW-Authenticate: !If
                - HasSignIn
                - !If
                  - HasLoginScopes
                  - !Join
                    - ""
                    - - !Sub >-
                        'Bearer realm="rollcall", error="insufficient_scope", resource_metadata="https://${DomainName}/.well-known/oauth-protected-resource/mcp", scope="
                      - !Join [" ", !Split [",", !Join [",", !Split [", ", !Ref OidcLoginScopes]]]]
                      - "\"'"
                  - !Sub >-
                    'Bearer realm="rollcall", error="insufficient_scope", resource_metadata="https://${DomainName}/.well-known/oauth-protected-resource/mcp", scope="${OidcScopePrefix}operations:read ${OidcScopePrefix}catalog:read ${OidcScopePrefix}repositories:read"'
                - >-
                  'Bearer realm="rollcall", error="insufficient_scope"'
            responseTemplates:
              application/json: '{"error":{"code":"insufficient_scope","message":"$context.authorizer.reason"}}'
          MISSING_AUTHENTICATION_TOKEN:
            statusCode: "404"
            responseTemplates:
              application/json: '{"error":{"code":"not_found","message":"there is no such route"}}'
          THROTTLED:
            statusCode: "429"
            responseParameters:
              gatewayresponse.header.Retry-After: "'1'"
            responseTemplates:
              application/json: '{"error":{"code":"rate_limited","message":"the endpoint is at its limit of requests; try again"}}'
          DEFAULT_5XX:
            statusCode: "503"
            responseTemplates:
              application/json: '{"error":{"code":"unavailable","message":"Rollcall cannot answer now; try again"}}'
        paths:
          /mcp:
            x-amazon-apigateway-any-method:
              security: [{rollcall: []}]
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub "arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${McpFunction.Arn}/invocations"
          # The catalog's REST routes, /v1/metrics among them.
          /v1/{proxy+}:
            x-amazon-apigateway-any-method:
              security: [{rollcall: []}]
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub "arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${McpFunction.Arn}/invocations"
          /v1/ingest/{proxy+}:
            x-amazon-apigateway-any-method:
              security: [{rollcall: []}]
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub "arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${IngestFunction.Arn}/invocations"
          /v1/tokens:
            x-amazon-apigateway-any-method:
              security: [{rollcall: []}]
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub "arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${AdminFunction.Arn}/invocations"
          /v1/tokens/{proxy+}:
            x-amazon-apigateway-any-method:
              security: [{rollcall: []}]
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub "arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${AdminFunction.Arn}/invocations"
          /v1/tenant:
            x-amazon-apigateway-any-method:
              security: [{rollcall: []}]
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub "arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${AdminFunction.Arn}/invocations"
          /v1/clusters/{proxy+}:
            x-amazon-apigateway-any-method:
              security: [{rollcall: []}]
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub "arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${AdminFunction.Arn}/invocations"
          /v1/repositories/{proxy+}:
            x-amazon-apigateway-any-method:
              security: [{rollcall: []}]
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub "arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${AdminFunction.Arn}/invocations"
          # Open: discovery, health and the console's files. The function has no caller on these routes.
          /:
            x-amazon-apigateway-any-method:
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub "arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${McpFunction.Arn}/invocations"
          /{proxy+}:
            x-amazon-apigateway-any-method:
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub "arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${McpFunction.Arn}/invocations"

  ApiInvokesAuthorizer:
    Type: AWS::Lambda::Permission
    Properties:
      Action: lambda:InvokeFunction
      FunctionName: !Ref AuthorizerFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub "arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/authorizers/*"

  ApiInvokesMcp:
    Type: AWS::Lambda::Permission
    Properties:
      Action: lambda:InvokeFunction
      FunctionName: !Ref McpFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub "arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*"

  ApiInvokesIngest:
    Type: AWS::Lambda::Permission
    Properties:
      Action: lambda:InvokeFunction
      FunctionName: !Ref IngestFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub "arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*"

  ApiInvokesAdmin:
    Type: AWS::Lambda::Permission
    Properties:
      Action: lambda:InvokeFunction
      FunctionName: !Ref AdminFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub "arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*"

  # The same routes under /t/{tenant}. A challenge is a literal and cannot name the tenant, and one that
  # points at the deployment's metadata would send clients to the wrong provider. This API's points
  # nowhere, so that clients look under /.well-known/ for the path that they called.

  TenantApi:
    Type: AWS::Serverless::Api
    Condition: HasDomain
    Properties:
      # The functions read the tenant from the path, which has /t only on the domain.
      DisableExecuteApiEndpoint: true
      StageName: live
      MethodSettings:
        - ResourcePath: /*
          HttpMethod: "*"
          ThrottlingRateLimit: !Ref RequestsPerSecond
          ThrottlingBurstLimit: !Ref RequestBurst
      DefinitionBody:
        openapi: 3.0.1
        info:
          title: !Sub "${AWS::StackName}-tenants"
          version: "1"
        x-amazon-apigateway-binary-media-types: ["*/*"]
        components:
          securitySchemes:
            rollcall:
              type: apiKey
              name: Unused
              in: header
              x-amazon-apigateway-authtype: custom
              x-amazon-apigateway-authorizer:
                type: request
                authorizerResultTtlInSeconds: 0
                authorizerUri: !Sub "arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${AuthorizerFunction.Arn}/invocations"
        x-amazon-apigateway-gateway-responses:
          UNAUTHORIZED:
            statusCode: "401"
            responseParameters:
              gatewayresponse.header.WWW-Authenticate: >-
                'Bearer realm="rollcall"'
            responseTemplates:
              application/json: '{"error":{"code":"unauthorized","message":"this route needs a valid bearer token"}}'
          ACCESS_DENIED:
            statusCode: "403"
            responseParameters:
              gatewayresponse.header.WWW-Authenticate: >-
                'Bearer realm="rollcall", error="insufficient_scope"'
            responseTemplates:
              application/json: '{"error":{"code":"insufficient_scope","message":"$context.authorizer.reason"}}'
          MISSING_AUTHENTICATION_TOKEN:
            statusCode: "404"
            responseTemplates:
              application/json: '{"error":{"code":"not_found","message":"there is no such route"}}'
          THROTTLED:
            statusCode: "429"
            responseParameters:
              gatewayresponse.header.Retry-After: "'1'"
            responseTemplates:
              application/json: '{"error":{"code":"rate_limited","message":"the endpoint is at its limit of requests; try again"}}'
          DEFAULT_5XX:
            statusCode: "503"
            responseTemplates:
              application/json: '{"error":{"code":"unavailable","message":"Rollcall cannot answer now; try again"}}'
        paths:
          /{tenant}/mcp:
            x-amazon-apigateway-any-method:
              security: [{rollcall: []}]
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub "arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${McpFunction.Arn}/invocations"
          /{tenant}/v1/{proxy+}:
            x-amazon-apigateway-any-method:
              security: [{rollcall: []}]
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub "arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${McpFunction.Arn}/invocations"
          /{tenant}/v1/ingest/{proxy+}:
            x-amazon-apigateway-any-method:
              security: [{rollcall: []}]
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub "arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${IngestFunction.Arn}/invocations"
          /{tenant}/v1/tokens:
            x-amazon-apigateway-any-method:
              security: [{rollcall: []}]
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub "arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${AdminFunction.Arn}/invocations"
          /{tenant}/v1/tokens/{proxy+}:
            x-amazon-apigateway-any-method:
              security: [{rollcall: []}]
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub "arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${AdminFunction.Arn}/invocations"
          /{tenant}/v1/tenant:
            x-amazon-apigateway-any-method:
              security: [{rollcall: []}]
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub "arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${AdminFunction.Arn}/invocations"
          /{tenant}/v1/clusters/{proxy+}:
            x-amazon-apigateway-any-method:
              security: [{rollcall: []}]
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub "arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${AdminFunction.Arn}/invocations"
          /{tenant}/v1/repositories/{proxy+}:
            x-amazon-apigateway-any-method:
              security: [{rollcall: []}]
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub "arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${AdminFunction.Arn}/invocations"
          /{tenant}:
            x-amazon-apigateway-any-method:
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub "arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${McpFunction.Arn}/invocations"
          /{tenant}/{proxy+}:
            x-amazon-apigateway-any-method:
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                uri: !Sub "arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${McpFunction.Arn}/invocations"

  TenantApiInvokesAuthorizer:
    Type: AWS::Lambda::Permission
    Condition: HasDomain
    Properties:
      Action: lambda:InvokeFunction
      FunctionName: !Ref AuthorizerFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub "arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${TenantApi}/authorizers/*"

  TenantApiInvokesMcp:
    Type: AWS::Lambda::Permission
    Condition: HasDomain
    Properties:
      Action: lambda:InvokeFunction
      FunctionName: !Ref McpFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub "arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${TenantApi}/*"

  TenantApiInvokesIngest:
    Type: AWS::Lambda::Permission
    Condition: HasDomain
    Properties:
      Action: lambda:InvokeFunction
      FunctionName: !Ref IngestFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub "arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${TenantApi}/*"

  TenantApiInvokesAdmin:
    Type: AWS::Lambda::Permission
    Condition: HasDomain
    Properties:
      Action: lambda:InvokeFunction
      FunctionName: !Ref AdminFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub "arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${TenantApi}/*"

  Domain:
    Type: AWS::ApiGateway::DomainName
    Condition: HasDomain
    Properties:
      DomainName: !Ref DomainName
      RegionalCertificateArn: !Ref CertificateArn
      EndpointConfiguration: {Types: [REGIONAL]}
      SecurityPolicy: TLS_1_2

  ApiMapping:
    Type: AWS::ApiGateway::BasePathMapping
    Condition: HasDomain
    Properties:
      DomainName: !Ref Domain
      RestApiId: !Ref Api
      Stage: !Ref Api.Stage

  TenantApiMapping:
    Type: AWS::ApiGateway::BasePathMapping
    Condition: HasDomain
    Properties:
      DomainName: !Ref Domain
      BasePath: t
      RestApiId: !Ref TenantApi
      Stage: !Ref TenantApi.Stage

  DomainRecord:
    Type: AWS::Route53::RecordSet
    Condition: HasZone
    Properties:
      HostedZoneId: !Ref HostedZoneId
      Name: !Ref DomainName
      Type: A
      AliasTarget:
        DNSName: !GetAtt Domain.RegionalDomainName
        HostedZoneId: !GetAtt Domain.RegionalHostedZoneId

  # Logs and alarms.

  Logs:
    Type: AWS::Logs::LogGroup
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      RetentionInDays: !Ref LogRetentionDays

  # MCP reports a failure inside a 200, and Lambda counts each refused token as the authorizer's error,
  # so neither service's own metric would do.
  LoggedErrors:
    Type: AWS::Logs::MetricFilter
    Properties:
      LogGroupName: !Ref Logs
      FilterPattern: '{ $.level = "ERROR" }'
      MetricTransformations:
        - MetricNamespace: !Sub "Rollcall/${AWS::StackName}"
          MetricName: LoggedErrors
          MetricValue: "1"

  StaleCollectors:
    Type: AWS::Logs::MetricFilter
    Properties:
      LogGroupName: !Ref Logs
      FilterPattern: "{ $.stale_collectors >= 0 }"
      MetricTransformations:
        - MetricNamespace: !Sub "Rollcall/${AWS::StackName}"
          MetricName: StaleCollectors
          MetricValue: $.stale_collectors

  AlarmTopic:
    Type: AWS::SNS::Topic

  AlarmSubscription:
    Type: AWS::SNS::Subscription
    Condition: HasAlarmEmail
    Properties:
      TopicArn: !Ref AlarmTopic
      Protocol: email
      Endpoint: !Ref AlarmEmail

  LoggedErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A function logged an error.
      Namespace: !Sub "Rollcall/${AWS::StackName}"
      MetricName: LoggedErrors
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  ApiErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The API answered with a server error.
      Namespace: AWS/ApiGateway
      MetricName: 5XXError
      Dimensions: [{Name: ApiName, Value: !Ref "AWS::StackName"}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  TenantApiErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: HasDomain
    Properties:
      AlarmDescription: The API under /t answered with a server error.
      Namespace: AWS/ApiGateway
      MetricName: 5XXError
      Dimensions: [{Name: ApiName, Value: !Sub "${AWS::StackName}-tenants"}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  FunctionThrottlesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Lambda refused calls. Raise the account's concurrency quota.
      Metrics:
        - {Id: total, Expression: SUM(METRICS())}
        - Id: authorizer
          ReturnData: false
          MetricStat:
            Metric: {Namespace: AWS/Lambda, MetricName: Throttles, Dimensions: [{Name: FunctionName, Value: !Ref AuthorizerFunction}]}
            Period: 300
            Stat: Sum
        - Id: mcp
          ReturnData: false
          MetricStat:
            Metric: {Namespace: AWS/Lambda, MetricName: Throttles, Dimensions: [{Name: FunctionName, Value: !Ref McpFunction}]}
            Period: 300
            Stat: Sum
        - Id: ingest
          ReturnData: false
          MetricStat:
            Metric: {Namespace: AWS/Lambda, MetricName: Throttles, Dimensions: [{Name: FunctionName, Value: !Ref IngestFunction}]}
            Period: 300
            Stat: Sum
        - Id: admin
          ReturnData: false
          MetricStat:
            Metric: {Namespace: AWS/Lambda, MetricName: Throttles, Dimensions: [{Name: FunctionName, Value: !Ref AdminFunction}]}
            Period: 300
            Stat: Sum
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  TableThrottlesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: DynamoDB has been throttling for ten minutes. Shorter spells are retried.
      Metrics:
        - {Id: total, Expression: SUM(METRICS())}
        - Id: reads
          ReturnData: false
          MetricStat:
            Metric: {Namespace: AWS/DynamoDB, MetricName: ReadThrottleEvents, Dimensions: [{Name: TableName, Value: !Ref Table}]}
            Period: 300
            Stat: Sum
        - Id: writes
          ReturnData: false
          MetricStat:
            Metric: {Namespace: AWS/DynamoDB, MetricName: WriteThrottleEvents, Dimensions: [{Name: TableName, Value: !Ref Table}]}
            Period: 300
            Stat: Sum
      EvaluationPeriods: 2
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  StaleCollectorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A collector has gone silent. The watchdog's log names it.
      Namespace: !Sub "Rollcall/${AWS::StackName}"
      MetricName: StaleCollectors
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  WatchdogErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The watchdog failed, so silent collectors may go unnoticed.
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions: [{Name: FunctionName, Value: !Ref WatchdogFunction}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

Outputs:
  Endpoint:
    Description: The server's address, for collectors and the CLI. MCP is at /mcp under it.
    Value: !If
      - HasDomain
      - !Sub "https://${DomainName}"
      - !Sub "https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}/live"
  TableName:
    Description: The operator's --table.
    Value: !Ref Table
  LogGroup:
    Description: Every function's log.
    Value: !Ref Logs
  AlarmTopicArn:
    Description: The SNS topic that alarms go to.
    Value: !Ref AlarmTopic
  DomainTarget:
    Condition: HasDomain
    Description: What DomainName must resolve to.
    Value: !GetAtt Domain.RegionalDomainName
