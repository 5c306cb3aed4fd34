// Signs in with the official SDK, which is told only the MCP URL and a client ID, then makes one call.
// It prints the address for the browser, reads back where the browser ended, and prints the result.
import { createInterface } from "node:readline/promises";
import { UnauthorizedError, type OAuthClientProvider } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { OAuthTokens } from "@modelcontextprotocol/sdk/shared/auth.js";

const [url, clientId, redirectUrl, name, args] = process.argv.slice(2);
const lines = createInterface({ input: process.stdin });
const replies = lines[Symbol.asyncIterator]();
let tokens: OAuthTokens | undefined;
let verifier = "";

const authProvider: OAuthClientProvider = {
  redirectUrl,
  clientMetadata: { redirect_uris: [redirectUrl] },
  clientInformation: () => ({ client_id: clientId }),
  tokens: () => tokens,
  saveTokens: (granted: OAuthTokens): void => void (tokens = granted),
  codeVerifier: () => verifier,
  saveCodeVerifier: (made: string): void => void (verifier = made),
  redirectToAuthorization: (address: URL): void => console.log(address.href),
};
const transport = (): StreamableHTTPClientTransport => new StreamableHTTPClientTransport(new URL(url), { authProvider });
const newClient = (): Client => new Client({ name: "rollcall-e2e", version: "1" });

const challenged = transport();
const refusal: unknown = await newClient().connect(challenged).catch((error: unknown) => error);
if (!(refusal instanceof UnauthorizedError)) {
  throw refusal ?? new Error("the endpoint let in a client with no credential");
}
const redirect = new URL((await replies.next()).value);
lines.close();
await challenged.finishAuth(redirect.searchParams.get("code")!);

const client = newClient();
await client.connect(transport());
const reply = await client.callTool({ name, arguments: JSON.parse(args) });
await client.close();
console.log(JSON.stringify({ text: (reply.content as { text: string }[])[0].text, isError: reply.isError === true }));
