import type { Action, Program } from '../action/action.ts';
import type { Call } from '../call/call.ts';
import { HostList } from '../network/host-list.ts';
import type { Host } from '../network/host.ts';
import { linksIn } from './links.ts';
import type { Target } from './target.ts';

const LOOPBACK = new HostList(['localhost', '*.localhost', '127.0.0.0/8', '::1', '0.0.0.0'], 'allow');
const RUNS_COMMANDS = /shell|bash|terminal|exec|command|process|stdin|(?:^|[._])(?:run|sh|cmd)(?:$|[._])/i;
/** These reach the project's own remote, unless they name another. */
const TO_OWN_REMOTE = /^(?:(?:git|hg|sl) push|(?:gh|glab) (?:pr|mr|issue|run|workflow|label)\b)/;
const GIT_REMOTE_SETTING =
  /^(?:remote\..*\.(?:url|pushurl|proxy)|url\..*insteadof|https?\.(?:.*\.)?proxy|core\.(?:sshcommand|hookspath))(?:=|$)/i;
const REDIRECTING_VARIABLE =
  /^(?:(?:https?|all)_proxy|git_(?:ssh|config_(?:count|parameters)).*|gh_(?:host|repo)|goproxy|.*_registry|.*_index_url)$/i;
const SENDS_HEADER =
  /^(?:-[a-zA-Z]*[HAbeuUK]|--(?:header|user|cookie|referer|oauth2|config|request|proxy-|http-|password|method))/;
const HARMLESS_HEADER =
  /^(?:accept: ?[a-z*]{1,12}\/[a-z*+.]{1,24}|(?:user-agent: ?)?mozilla\/5\.0|get|head)$/i;

export function isLoopback(host: Host): boolean {
  return LOOPBACK.has(host);
}

export function isShellTool(tool: string): boolean {
  return RUNS_COMMANDS.test(tool);
}

/** Whether the call's commands say all that it does. */
export function isShellCall({ tool, effect }: Call, { programs }: Action): boolean {
  return programs.length > 0 && effect !== 'send' && isShellTool(tool);
}

/** A header carries data as well as a body does. */
export function sendsHeaders({ programs }: Action): boolean {
  return programs.some(
    ({ fetches, words }) =>
      fetches &&
      words.some((word, at) => SENDS_HEADER.test(word) && !HARMLESS_HEADER.test(words[at + 1] ?? '')),
  );
}

/** What commands send to, besides the hosts that they contact. */
export function targetsOfCommands({ programs, binds }: Action): Target[] {
  const variables = binds.filter((name) => REDIRECTING_VARIABLE.test(name));
  return [
    ...programs.flatMap(targetsOfProgram),
    ...variables.map((name) => ({ text: `$${name}`, isTool: true })),
  ];
}

function targetsOfProgram({ name, words, operands, effect, contacts }: Program): Target[] {
  if (name === 'git') {
    const at = words.findIndex((word) => GIT_REMOTE_SETTING.test(word));
    const setting = words[at] ?? '';
    const value = setting.includes('=') ? setting.slice(setting.indexOf('=') + 1) : words[at + 1];
    if (at !== -1 && value) return [{ text: /^url\./i.test(setting) ? setting : value }];
  }
  if (effect !== 'send') return [];
  const command = [name, ...operands.slice(0, 1)].join(' ');
  const named = [
    ...words.flatMap((word) => [...linksIn(word)]),
    ...words.flatMap((word, at) => {
      const [option, value] = /^(?:-R|--repo)=?(.*)/.exec(word) ?? [];
      return option && /^(?:gh|glab|git)$/.test(name) ? value || (words[at + 1] ?? '') : [];
    }),
  ].map((text) => ({ text }));
  if (name === 'git' && !contacts)
    return TO_OWN_REMOTE.test(command) ? named.filter(({ text }) => text.includes(':')) : named;
  if (contacts) return [];
  return TO_OWN_REMOTE.test(command) ? named : [{ text: command, isTool: true }, ...named];
}
