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
type Refusal = { code: string; message: string; did_you_mean?: string[]; candidates?: Candidate[]; coverage?: Coverage };
type Address = { root: string; id: string; detail?: string; cluster?: string; namespace?: string; environment?: string };

type Identity = { subject: string; scopes: string[]; login?: boolean; version: string };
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
  instances: { cluster: string; workload?: string; owner?: string; tier?: string; stale?: boolean }[];
};
type Instance = {
  cluster: string; namespace: string; workload?: string; environment?: string; status: string; reason?: string; ready?: string; stale?: boolean;
  images?: string[]; image_tag?: string[]; restart_count?: number; sync_status?: string;
  cpu_usage?: string; cpu_request?: string; memory_usage?: string; memory_request?: string; memory_limit?: string;
};
type Change = {
  time: string; field: string; subject?: string; from?: string; to?: string;
  cluster?: string; namespace?: string; name?: string; in?: string; before_trouble?: string;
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
  id: string; status: string; summary: string; resolved?: { from: string };
  identity: { name: string; kind: string; owner?: string; tier?: string; runbook?: string; runbook_section?: { id: string; heading?: string; excerpt?: string } };
  focus: { cluster: string; namespace: string };
  container_issues: { restarts: number | null; items?: Issue[]; items_omitted?: number };
  connected_risk?: { kind: string; name: string; reason: string; missing_keys?: string[]; in: string[]; in_omitted?: number }[];
  changes?: Change[];
  right_sizing: Sizing;
  drift: { image: boolean | null; config: boolean | null; items?: Difference[]; items_omitted?: number };
  rollout?: JsonObject | null; gitops?: JsonObject | null; helm?: JsonObject | null;
  gitops_elsewhere?: JsonObject[]; helm_elsewhere?: JsonObject[];
  no_network_policy: boolean | null;
  logs?: { command?: string; links?: { name: string; url: string }[] };
  more?: Record<string, JsonObject>;
};
type Mark = { name: string; root?: string; id?: string; cluster?: string; namespace?: string; agent?: boolean; gone?: boolean };

type ProposalRow = { id: string; created: string; status: string; workload: string; cluster: string[]; person: string; reason: string };
type Apply = { tool?: string; application?: string; repository?: string; path?: string; chart?: string; target_revision?: string; command?: string; note?: string };
type Proposal = {
  id: string; status: string; workload: string; created: string; person: string; subject: string; agent?: boolean; reason: string; patch: JsonObject;
  diff: { path: string; from?: string; to?: string; from_unknown?: boolean; clusters?: string[] }[]; diff_omitted?: number;
  instances: { cluster: string; namespace: string; name: string; status: string; apply?: Apply }[]; instances_omitted?: number;
};

type Token = {
  id: string; name: string; person: string; person_name?: string; scopes: string[]; narrow?: JsonObject; source?: string;
  last_used?: string; expires?: string;
};
type Login = {
  issuer: string; authorization_endpoint: string; token_endpoint: string; client_id: string; resource: string; scopes: string[]; scope_prefix: string;
};
type ClientSetup = { name: string; file: string; with_token: string; with_login?: string; redirects?: string[] };
