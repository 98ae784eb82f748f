import { relative, resolve, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Document, isScalar, visit } from 'yaml';
import { AUTONOMY_LEVELS } from '#policy';
import { configSchemaFile } from '../installation.ts';
import type { Imported } from './import-server.ts';
import { literal } from './references.ts';

const CONTEXT = 'agent';

/** Strangers publish on these but cannot read their logs, so a URL takes nothing to them. They are only for fetching. */
const PUBLIC_SOURCES = `
  github.com api.github.com raw.githubusercontent.com docs.github.com registry.npmjs.org www.npmjs.com pypi.org
  files.pythonhosted.org crates.io docs.rs developer.mozilla.org nodejs.org docs.python.org doc.rust-lang.org
  stackoverflow.com en.wikipedia.org`;

const BALANCED = {
  name: 'balanced',
  is_default: true,
  ...AUTONOMY_LEVELS.balanced,
  approvers: 'requester',
  presets: ['protect_credentials', 'hold_irreversible', 'guard_local_network', 'contain_injection'],
  known_targets: [
    'localhost',
    '127.0.0.1',
    '::1',
    // Claude Code ends the text of every pull request with this link.
    'https://claude.com/claude-code',
    ...PUBLIC_SOURCES.trim()
      .split(/\s+/)
      .map((host) => `fetch:${host}`),
  ],
};

const exampleRules = (
  hasRules: boolean,
) => `    # The presets' rules have priority -10, and yours 0 unless you say otherwise. For example:
${hasRules ? '' : '    # rules:\n'}    #   - { label: ask before pushing, stage: mcp, runs: [git push], verdict: pending_approval }
    #   - { label: no keys leave, stage: mcp, verdict: sanitize, sanitize: { presets: [aws_access_key] } }
`;

const NO_CONNECTORS = `# connectors:
#   fs:
#     command: npx
#     args: [-y, "@modelcontextprotocol/server-filesystem", /workspace]
#   crm:
#     url: https://crm.example/mcp
#     headers: { Authorization: "Bearer \${CRM_TOKEN}" }
`;

/** The text of a first config file. `from` is the file that the connectors were imported from. */
export function starterConfig(connectors: ReadonlyMap<string, Imported>, from?: string): string {
  const entries = [...connectors];
  const context = {
    name: CONTEXT,
    deny_list: entries.flatMap(([name, { deniedTools }]) =>
      deniedTools.map((tool) => literal(`${name}.${tool}`)),
    ),
    capabilities:
      entries.length === 0
        ? [{ tool_pattern: '*' }]
        : entries.flatMap(([name, { onlyTools = ['*'] }]) =>
            onlyTools.map((tool) => ({ tool_pattern: literal(`${name}.${tool}`) })),
          ),
  };
  const written = new Map(entries.map(([name, { connector }]) => [name, connector]));
  return `# yaml-language-server: $schema=${pathToFileURL(configSchemaFile).href}
# Callward's config. \`callward up\` reads it from the folder that it starts in.

# The MCP servers behind the gateway. Rules know their tools as <connector>.<tool>.
# Well-known servers have a shipped profile, which says what each tool does and whether outsiders can write its results.
# Other tools are guessed, with caution. \`callward policy check callward.yaml\` lists them, and a connector's \`tools\`
# sets them, as in \`tools: { send_mail: { effect: send, target_args: [to, cc], returns: [] } }\`.
${entries.length === 0 ? NO_CONNECTORS : section({ connectors: written })}
# A context says what an agent may ever call: nothing on its deny_list, and only what a capability matches.
# A connector that you add needs a capability too. To narrow one, give it path_allowlist, command_allowlist or
# domain_allowlist.
${section({ contexts: [context] })}
# \`callward up\` keeps a key with which \`callward connect\` can open sessions in these contexts, and do nothing else.
${section({ connect: { contexts: [CONTEXT] } })}
# The policy then judges each call, and the first rule that matches decides. This one lets ordinary work run. It refuses
# to read credentials or touch Callward's own files, masks secrets in results, and asks you before what cannot be undone.
# Once a conversation has read untrusted content, such as a web page, it also asks before anything is sent to a target
# that you have not named. Add your own to known_targets, such as "*@your-company.example".
# With \`shadow_mode: true\` it only records what it would have done.
${section({ policies: [{ ...BALANCED, rules: from && [importedFileRule(from)] }] })}${exampleRules(!!from)}`;
}

/** It may still hold the servers' secrets, and a server that is added to it would go round the gateway. */
function importedFileRule(file: string): object {
  const fromHere = relative('.', file).split(sep);
  const segments = fromHere[0] === '..' ? resolve(file).split(sep).slice(-2) : fromHere;
  const name = segments.join('/').replace(/[\\*?[\]{}()]/g, '?');
  return {
    label: "the MCP client's settings",
    stage: 'mcp',
    paths: [`**/${name}`],
    verdict: 'deny',
  };
}

function section(value: object): string {
  const document = new Document(value, { aliasDuplicateObjects: false });
  visit(document, {
    Seq(_key, node) {
      node.flow = node.items.every(isScalar);
    },
  });
  return document.toString({ lineWidth: 120, flowCollectionPadding: false, blockQuote: false });
}
