// The parts of the server's replies that the pages read. Only the type checker sees this file.

type Json = string | number | boolean | null | undefined | Json[] | JsonObject;
type JsonObject = { [key: string]: Json };

type Shortfall = { cluster: string; kinds?: string[]; namespace?: string; cause?: string; as_of?: string };
type Coverage = {
  clusters: number; repositories?: number; as_of?: string;
  missing?: Shortfall[]; missing_total?: number;
  stale?: Shortfall[]; stale_total?: number;
  gaps?: Shortfall[]; gaps_total?: number;
};
type Hint = { code: string; field?: string; value?: string; count?: number; clusters?: string[]; did_you_mean?: string[]; message?: string };
type Reply<Row> = { rows: Row[]; total: number; next_cursor?: string; coverage?: Coverage; hints?: Hint[] };
type Candidate = { id: string; cluster?: string; namespace?: string; status?: string };
type Refusal = { code: string; message: string; field?: string; did_you_mean?: string[]; candidates?: Candidate[]; coverage?: Coverage };
type Address = { root: string; id: string; detail?: string; cluster?: string; namespace?: string; environment?: string };

type Resolved = { from: string; id: string; cluster?: string; namespace?: string; environment?: string };
type Reference = { kind: string; group?: string; name: string; cluster?: string; namespace?: string };

type Narrowing = { clusters?: string[]; namespaces?: string[]; roots?: string[]; tools?: string[] };
type Identity = { subject: string; credential: string; scopes: string[]; roles?: string[]; narrow?: Narrowing; login?: boolean; version: string };
type Facet = { name: string; type: string; values?: string[]; values_query?: JsonObject };
type RootSchema = { root: string; purpose: string; facets: Facet[]; operators: Record<string, string[]>; details: string[]; examples: JsonObject[] };
type RootList = { roots: { name: string; purpose: string }[] };

type Cluster = {
  name: string; status: string; environment?: string; version?: string; cause?: string; as_of?: string;
  workloads?: number; degraded?: number; nodes?: number; gaps?: string[]; dump?: boolean; metrics?: boolean;
};
type Problem = {
  id: string; cause: string; subject: string; status: string; since?: string; evidence?: string; next?: Address;
  reach?: { instances: number; clusters: number };
  suspects?: Suspect[];
  /** Only an incident has these. */
  started?: string; ended?: string; duration?: string; suspect?: Suspect;
  instances: {
    cluster: string; namespace?: string; kind?: string; workload?: string; service?: string; object?: string;
    reason?: string; message?: string; ready?: string; owner?: string; tier?: string; stale?: boolean;
  }[];
  instances_omitted?: number;
};
type Suspect = Reference & { confidence: string; why: string; time?: string; by?: string; via?: string[] };
type Hop = Reference & { edge?: string; port?: string; status: string | null; reason?: string; ready?: string; broken?: boolean; why?: string; next?: Hop[]; next_omitted?: number };
type Trace = { summary: string; paths: Hop[]; suspects?: Suspect[] };
type Impact = { dependents: (Reference & { status: string | null; owner?: string; tier?: string; hosts?: string[]; via: string })[]; dependents_omitted?: number };
type ClusterObject = {
  id?: string; kind?: string; group?: string; name: string; cluster: string; namespace?: string; managed_from?: string; stale?: boolean;
  status?: string | null; health_status?: string; reason?: string; message?: string; owner?: string; team?: string; service?: string[];
  expires_at?: string; host?: string[]; quota_used?: number;
};
type ClusterNode = { name: string; cluster: string; status: string; pods?: number; cpu_requested_percent?: number; memory_requested_percent?: number; drain_blockers?: string[] };
type Alert = { name: string; since: string; cluster: string; namespace?: string; severity?: string; silenced?: boolean; workload?: string; summary?: string };
type Instance = {
  cluster: string; namespace: string; workload?: string; environment?: string; status: string; reason?: string; ready?: string; stale?: boolean;
  images?: string[]; image_tag?: string[]; restart_count?: number; sync_status?: string;
  cpu_usage?: string; cpu_request?: string; memory_usage?: string; memory_request?: string; memory_limit?: string;
};
type Change = {
  time: string; field: string; subject?: string; from?: string; to?: string;
  cluster?: string; namespace?: string; group?: string; kind?: string; name?: string; by?: string; in?: string; before_trouble?: string;
};
type ClusterEvent = { time: string; cluster?: string; type?: string; reason: string; count: number; message?: string };
type Issue = {
  in?: string; container?: string; reason: string; state?: string; recovered?: boolean; image?: string; exit_code?: number;
  memory_limit?: string; restarts?: number; pods?: number; at?: string; message?: string;
};
type Amounts = { request: number | null; limit: number | null; p95: number | null; suggested?: number; suggested_limit?: number };
type Sizing = { name?: string; verdict: string; window?: string; note?: string; cpu: Amounts; mem: Amounts; containers?: Sizing[] };
type Difference = {
  environment?: string; field: string; subject?: string; baseline?: string;
  values: { value: string; in: string[]; in_omitted?: number }[]; values_omitted?: number;
};
type Bundle = {
  id: string; status: string; summary: string; resolved?: Resolved; coverage?: Coverage;
  pod?: { name: string; cluster?: string; namespace?: string; gone?: boolean };
  suspects?: Suspect[];
  suspect_evidence?: { message: string };
  alerts?: { items: (Alert & { in?: string })[] } | null;
  identity: { name: string; kind: string; owner?: string; tier?: string; runbook?: string; runbook_section?: { id: string; heading?: string; excerpt?: string } };
  focus: { cluster: string; namespace: string };
  container_issues: { restarts: number | null; items?: Issue[]; items_omitted?: number };
  connected_risk?: { kind: string; name: string; reason: string; missing_keys?: string[]; in: string[]; in_omitted?: number }[];
  changes?: Change[];
  right_sizing: Sizing;
  drift: { image: boolean | null; config: boolean | null; items?: Difference[]; items_omitted?: number };
  rollout?: JsonObject | null; gitops?: JsonObject | null; helm?: JsonObject | null;
  gitops_elsewhere?: JsonObject[]; helm_elsewhere?: JsonObject[]; gitops_elsewhere_omitted?: number; helm_elsewhere_omitted?: number;
  no_network_policy: boolean | null;
  logs?: { command?: string; links?: { name: string; url: string }[] };
  more?: Record<string, JsonObject>;
};
type Mark = { name: string; root?: string; id?: string; cluster?: string; namespace?: string; environment?: string; agent?: boolean; gone?: boolean };

type ProposalRow = { id: string; created: string; status: string; workload: string; cluster: string[]; person: string; person_name?: string; reason: string };
type Apply = { tool?: string; application?: string; repository?: string; path?: string; chart?: string; target_revision?: string; command?: string; note?: string };
type Proposal = {
  id: string; status: string; workload: string; created: string; person: string; person_name?: string; subject: string; agent?: boolean; reason: string; patch: JsonObject;
  diff: { path: string; from?: string; to?: string; from_unknown?: boolean; clusters?: string[] }[]; diff_omitted?: number;
  instances: { cluster: string; namespace: string; name: string; status: string; apply?: Apply }[]; next_cursor?: string;
};

type Token = {
  id: string; name: string; person: string; person_name?: string; scopes: string[]; narrow?: Narrowing; source?: string;
  last_used?: string; expires?: string;
};
type Login = {
  issuer: string; authorization_endpoint: string; token_endpoint: string; client_id: string; resource: string; scopes: string[]; scope_prefix: string;
};
type ClientSetup = { name: string; file: string; with_token: string; with_login?: string; redirects?: string[] };
