// Reads a target and its calls on stdin, and prints what the official SDK got for them.
import { json } from "node:stream/consumers";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

type Plan = { url?: string; token?: string; command?: string[]; calls?: { name: string; arguments: string }[] };
type Result = { text: string; isError: boolean };

function transport(plan: Plan): StdioClientTransport | StreamableHTTPClientTransport {
  if (plan.command) {
    const [command, ...args] = plan.command;
    return new StdioClientTransport({ command, args, env: process.env as Record<string, string> });
  }
  return new StreamableHTTPClientTransport(new URL(plan.url!), {
    requestInit: { headers: { Authorization: `Bearer ${plan.token}` } },
  });
}

const plan = (await json(process.stdin)) as Plan;
const client = new Client({ name: "rollcall-e2e", version: "1" });
await client.connect(transport(plan));
const list = await client.listTools();
const results: Result[] = [];
for (const call of plan.calls ?? []) {
  const reply = await client.callTool({ name: call.name, arguments: JSON.parse(call.arguments) });
  const content = reply.content as { type: string; text: string }[];
  if (content.length !== 1 || content[0].type !== "text" || reply.structuredContent) {
    throw new Error(`${call.name} did not reply with one text block: ${JSON.stringify(reply)}`);
  }
  results.push({ text: content[0].text, isError: reply.isError === true });
}
await client.close();
console.log(JSON.stringify({ tools: list.tools.map((tool) => tool.name), toolList: JSON.stringify(list), results }));
