import { basename, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Document, isScalar, visit } from 'yaml';
import { AUTONOMY_LEVELS, RULE_PRESETS } from '#policy';
import { configSchemaFile } from '../installation.ts';
import type { Imported } from './import-server.ts';
import { literal } from './references.ts';

const CONTEXT = 'agent';
const SECRET_PATHS = ['.env', '.env.local', '.env.production', '.ssh', '.aws', '.gnupg', '*.pem'];

const BALANCED = {
  name: 'balanced',
  is_default: true,
  ...AUTONOMY_LEVELS.balanced,
  presets: RULE_PRESETS.map(({ name }) => name),
};

const EXAMPLE_RULES = `    # The presets' rules have priority -10, and yours 0 unless you say otherwise. For example:
    # rules:
    #   - { label: ask before deleting, stage: mcp, tool_name_glob: "memory.delete_*", verdict: pending_approval }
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

/** Callward's own files, and the client's settings: who can change them can go round the rules. */
export interface OwnFiles {
  files: string[];
  dataDir: string;
}

/** The text of a first config file. */
export function starterConfig(connectors: ReadonlyMap<string, Imported>, own: OwnFiles): string {
  const entries = [...connectors];
  const context = {
    name: CONTEXT,
    deny_list: entries.flatMap(([name, { deniedTools }]) =>
      deniedTools.map((tool) => literal(`${name}.${tool}`)),
    ),
    capabilities:
      entries.length === 0
        ? [{ tool_pattern: '*' }]
        : entries.flatMap((entry) => capabilities(...entry, own)),
  };
  const written = new Map(entries.map(([name, { connector }]) => [name, connector]));
  return `# yaml-language-server: $schema=${pathToFileURL(configSchemaFile).href}
# Callward's config. \`callward up\` reads it from the folder that it starts in.
# Before you share or commit this file, replace each secret in it with \${VARIABLE} or \${file:PATH}.

# The MCP servers behind the gateway. Rules know their tools as <connector>.<tool>.
${entries.length === 0 ? NO_CONNECTORS : section({ connectors: written })}
# A context says what an agent may ever call: nothing on its deny_list, and only what a capability matches.
# A connector that you add needs a capability too. To narrow one, give it path_allowlist, command_allowlist or
# domain_allowlist.
${section({ contexts: [context] })}
# \`callward up\` keeps a key with which \`callward connect\` can open sessions in these contexts, and do nothing else.
${section({ connect: { contexts: [CONTEXT] } })}
# The policy then judges each call, and the first rule that matches decides. This one refuses destructive shell
# commands and private addresses, flags secrets and personal data, and records every other call.
# With \`shadow_mode: true\` it only records what it would have done.
${section({ policies: [BALANCED] })}${EXAMPLE_RULES}`;
}

function capabilities(name: string, { connector, onlyTools = ['*'] }: Imported, own: OwnFiles): object[] {
  // A path constraint refuses calls that hold no path, so it goes only where every tool is known to take one.
  const servesFiles = [connector.command, ...(connector.args ?? [])].some((word) =>
    word?.includes('server-filesystem'),
  );
  const constraints = servesFiles && { path_denylist: deniedPaths(own), path_base: '/' };
  return onlyTools.map((tool) => ({ tool_pattern: literal(`${name}.${tool}`), ...constraints }));
}

/** Each pattern holds in any folder, so it holds for a relative path too. */
function deniedPaths({ files, dataDir }: OwnFiles): string[] {
  const own = [
    ...files.map((file) => basename(file)),
    dataDir.split(sep).filter(Boolean).slice(-2).join('/'),
  ];
  const plain = own.map((path) => path.replace(/[*?[\]{}\\$]/g, '?'));
  return [...SECRET_PATHS, ...plain].map((path) => `**/${path}`);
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
