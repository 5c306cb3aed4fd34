// Runs oidc-provider as a company's identity provider. Whoever the login page's ?person= names is
// signed in and consents, with no password.
import { generateKeyPairSync } from "node:crypto";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import Provider from "oidc-provider";

type Claims = Record<string, string | string[]>;
type Plan = { port: number; loginPort: number; clientId: string; redirects: string[]; people: Record<string, Claims>; tokenSeconds: number };

const plan = JSON.parse(process.argv[2]) as Plan;
const issuer = `http://127.0.0.1:${plan.port}`;
const scopes = "operations:read catalog:read repositories:read admin:read admin:write marks:write proposals:write";
const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });

const provider = new Provider(issuer, {
  clients: [
    {
      client_id: plan.clientId,
      // A native client may redirect to any port on loopback.
      application_type: "native",
      token_endpoint_auth_method: "none",
      grant_types: ["authorization_code", "refresh_token"],
      redirect_uris: plan.redirects,
    },
  ],
  jwks: { keys: [{ ...key, kid: `key-${plan.port}`, alg: "RS256", use: "sig" }] },
  cookies: { keys: ["for tests only"] },
  clientBasedCORS: (): boolean => true,
  findAccount: (_: unknown, id: string) => ({ accountId: id, claims: () => ({ sub: id }) }),
  extraTokenClaims: (_: unknown, token: { accountId: string }): Claims => plan.people[token.accountId],
  features: {
    devInteractions: { enabled: false },
    revocation: { enabled: true },
    resourceIndicators: {
      enabled: true,
      getResourceServerInfo: (_: unknown, resource: string) => ({
        audience: resource,
        scope: scopes,
        accessTokenFormat: "jwt",
        accessTokenTTL: plan.tokenSeconds,
      }),
    },
  },
});

async function interact(request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { params } = await provider.interactionDetails(request, response);
  const person = new URL(request.url!, issuer).searchParams.get("person");
  if (person === null) {
    const links = Object.keys(plan.people).map((name) => `<p><a href="?person=${encodeURIComponent(name)}">${name}</a>`);
    response.writeHead(200, { "Content-Type": "text/html" }).end(`<!doctype html><title>Sign in</title>${links.join("")}`);
    return;
  }
  if (!(person in plan.people)) {
    await provider.interactionFinished(request, response, { error: "access_denied", error_description: "no such person" });
    return;
  }
  const grant = new provider.Grant({ accountId: person, clientId: plan.clientId });
  grant.addOIDCScope(params.scope ?? "");
  if (params.resource) {
    grant.addResourceScope(params.resource, params.scope ?? "");
  }
  await provider.interactionFinished(request, response, { login: { accountId: person }, consent: { grantId: await grant.save() } });
}

if (plan.loginPort !== plan.port) {
  provider.use(async (context: { path: string; body: Record<string, unknown> }, next: () => Promise<void>): Promise<void> => {
    await next();
    if (context.path.startsWith("/.well-known/") && context.body?.issuer) {
      context.body.authorization_endpoint = `http://127.0.0.1:${plan.loginPort}/auth`;
      context.body.token_endpoint = `http://127.0.0.1:${plan.loginPort}/token`;
      delete context.body.authorization_response_iss_parameter_supported;
    }
  });
}

const protocol = provider.callback();
function serve(request: IncomingMessage, response: ServerResponse): void {
  if (request.url!.startsWith("/interaction/")) {
    interact(request, response).catch((error: Error) => response.writeHead(500).end(String(error)));
  } else {
    protocol(request, response);
  }
}
for (const port of new Set([plan.loginPort, plan.port])) {
  createServer(serve).listen(port, "127.0.0.1");
}
