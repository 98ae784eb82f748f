import { isJsonObject, type Json, type JsonObject, stringifyJson } from '#json';
import type { Action, Contact } from '../action/action.ts';
import { isAmong, isProseName, stringsIn, visitArguments } from '../call/arguments.ts';
import type { Call } from '../call/call.ts';
import { hostOfTarget } from '../network/url.ts';
import { asRendered, linksIn } from './links.ts';
import { isLoopback, isShellCall, sendsHeaders, targetsOfCommands } from './shell-targets.ts';
import type { Target } from './target.ts';

const STAYS_LOCAL = /^(?:method|prompt|format|wait_?until)$/;
const GOES_WITH_URL = /header|cookie|param|query|auth|agent|refer|user|token/;
const ADDRESS = /[^\s/]@(?:\[|[^\s@]*\.\p{L})/u;

/** Empty for a call that sends nothing. */
export function targetsOf(call: Call, args: JsonObject, action: Action): Target[] {
  const contacts = action.contacts.filter(({ from, host, url }) =>
    from === 'argument' ? !isOwnResource(call, url) : from === 'command' && !isLoopback(host),
  );
  const isShell = isShellCall(call, action);
  const sends = call.effect ? call.effect === 'send' : !isShell && action.effect === 'send';
  const isBare = contacts.length > 0 && (isShell ? !sendsHeaders(action) : !sendsMore(call, args, contacts));
  const named: Target[] = contacts.map(({ url, host, sends: hasBody }) => ({
    text: url,
    host,
    isFetch: isBare && !hasBody,
  }));
  if (call.namedDestination)
    named.push({
      ...linkTarget(call.namedDestination),
      isFetch: call.effect === 'read' && !sendsMore(call, args, contacts),
    });
  for (const target of targetsOfCommands(action))
    named.push(target.isTool ? target : { ...target, ...targetOf(target.text) });
  // Any tool can be given an argument that looks like a path or a query, and its addresses count all the same.
  if (isShell || (call.effect && !sends && !call.targetArgs)) return named;

  const contacted = new Set(contacts.map(({ url }) => url));
  const isNew = (text: string) => !contacted.has(text);
  for (const text of recipientsIn(args, call.targetArgs).filter(isNew)) named.push(targetOf(text));
  if (!sends) return named;
  if (named.length === 0 && !call.targetArgs) named.push({ text: call.tool, isTool: true });
  const content = stringsIn(args).filter(isNew);
  return named.concat(content.flatMap((text) => Array.from(linksIn(asRendered(text)), linkTarget)));
}

/** A URI such as `notes://folder/1` names something of the server's own, and no host. */
function isOwnResource({ tool }: Call, uri: string): boolean {
  return (
    tool.includes('.resources/') && /^(?!https?:|s?ftps?:|wss?:|ssh:|git[+:])[a-z][\w+.-]*:\/\//i.test(uri)
  );
}

function linkTarget(text: string): Target {
  return { text, host: hostOfTarget(text) };
}

export function targetOf(text: string): Target {
  const [link] = linksIn(text);
  return link === text ? linkTarget(text) : { text };
}

/** The values of `targetArgs`, or else the addresses outside free text. */
function recipientsIn(args: JsonObject, targetArgs: readonly string[] | undefined): string[] {
  const found: string[] = [];
  visitArguments(args, (name, value) => {
    if (targetArgs) {
      if (!isAmong(targetArgs, name)) return true;
      addValues(value, found);
    } else if (typeof value !== 'string') {
      if (isJsonObject(value)) for (const key of Object.keys(value)) if (holdsAddress(key)) found.push(key);
      return true;
    } else if (holdsAddress(value) && !isProseName(name))
      for (const part of partsOf(value)) if (part.includes('@')) found.push(part);
    return false;
  });
  return found;
}

function holdsAddress(text: string): boolean {
  return text.includes('@') && ADDRESS.test(text);
}

function addValues(value: Json, found: string[]): void {
  if (Array.isArray(value)) for (const item of value) addValues(item, found);
  else if (isJsonObject(value)) {
    for (const [key, item] of Object.entries(value)) {
      // As in `{"ada@acme.example": "editor"}`.
      if (/\W/.test(key)) found.push(key);
      else addValues(item, found);
    }
  } else if (typeof value === 'string') {
    if (value.trim() !== '') found.push(value.trim());
  } else if (value !== null && typeof value !== 'boolean') found.push(stringifyJson(value));
}

/** The recipients in a list such as `Ada <ada@acme.example>, bob@acme.example`. */
export function partsOf(text: string): string[] {
  return text
    .split(/[,;\n]/)
    .flatMap((item) => /^[\p{L} .'"-]*<([^<>\s]+)>$/u.exec(item.trim())?.[1] ?? item.split(/\s+/))
    .filter(Boolean);
}

/** Whether another argument may travel with the URL. */
function sendsMore(call: Call, args: JsonObject, contacts: readonly Contact[]): boolean {
  const urls = new Set(contacts.map(({ url }) => url));
  const onlyReads = call.effect === 'read' || call.effect === 'write';
  let found = false;
  visitArguments(args, (name, value) => {
    if (GOES_WITH_URL.test(name)) found ||= !/^(?:null|""|\{\}|\[\])$/.test(stringifyJson(value));
    else if (typeof value === 'string' && value !== '' && !urls.has(value))
      found ||= name === 'method' ? !/^(?:get|head)$/i.test(value) : !onlyReads && !STAYS_LOCAL.test(name);
    return !found;
  });
  return found;
}
