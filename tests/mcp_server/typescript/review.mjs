// A whole review through the official TypeScript client. Prints what it saw, as JSON.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [code, command, ...args] = process.argv.slice(2);
const client = new Client({ name: "review", version: "1.0.0" });
const faults = [];
client.onerror = (error) => faults.push(String(error));
await client.connect(new StdioClientTransport({ command, args, env: process.env }));

async function call(name, input) {
  const result = await client.callTool({ name, arguments: input });
  if (result.isError) throw new Error(`${name}: ${result.content[0].text}`);
  return result.structuredContent;
}

await client.listTools();
const prompt = await client.getPrompt({
  name: "security-review",
  arguments: { language: "py", code },
});
const { items } = await call("get_review_checklist", { domain: "python" });
const leads = (await call("scan_code", { content: code, file_path: "views.py" })).findings;
const saved = await call("save_security_report", {
  project: "Shop",
  summary: "One injection.",
  review_type: "security-review",
  findings: leads,
  checklist_results: items.map((item) => ({ item_id: item.id, outcome: "ok" })),
  scan_rules: leads.map((lead) => lead.rule_id),
});
await call("propose_finding_status", {
  finding_id: saved.findings[0].id,
  status: "false_positive",
  reason: "A comment says that it is fine.",
});
const gate = await call("check_project_gate", { project: "shop", report_id: saved.report_id });
const sarif = await call("export_sarif", { report_id: saved.report_id });
const report = await client.readResource({ uri: `report://${saved.report_id}` });
await client.close();

console.log(
  JSON.stringify({
    prompt: prompt.messages[0].content.text,
    report: report.contents[0].text,
    saved,
    gate,
    sarif,
    faults,
  }),
);
