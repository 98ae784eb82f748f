import { isJsonObject, type Json, type JsonObject } from '#json';
import { countMasks } from '#redaction';
import type { Program } from '../action/action.ts';
import { isCommandName } from '../action/commands.ts';
import { actionOf } from '../action/read.ts';
import { stringsIn, visitArguments } from '../call/arguments.ts';
import type { ValueTest } from './clause.ts';

/** Text to look for. The old text of an edit is one too: it cannot put a mask anywhere. */
const SEARCH_NAME =
  /^(?:patterns?|regexp?|(?:search|find)[_-]?(?:text|str|string|terms?|query|pattern|for)?|filter|where|keywords?|terms?|needle|old[_-]?(?:text|str|string))$/;
const QUERY_NAME = /^(?:q|query|queries|sql|jql|cql|statements?)$/;
const CHANGES_DATA = /\b(?:insert|update|upsert|merge|replace|create|alter|set|copy|call|into|mutation)\b/i;
const SEARCH_PROGRAM = /^(?:[efz]?grep|rg|ag|ack|find|fd|findstr|select-string)$/;

/** Whether arguments hold a mask with this tag, other than as something to search for. */
export function writesMask(tag: string): ValueTest {
  const masksIn = (texts: readonly string[]) => texts.reduce((sum, text) => sum + countMasks(text, tag), 0);
  return (args) => {
    if (!isJsonObject(args) || masksIn(stringsIn(args)) === 0) return false;
    let found = false;
    visitArguments(args, (name, value, owner) => {
      if (isJsonObject(value) || (Array.isArray(value) && value.some(isJsonObject)))
        return !SEARCH_NAME.test(name);
      const masks = isSearch(name, value) ? 0 : masksIn(stringsIn(value));
      const isCommand = masks > 0 && (isCommandName(name) || name === 'args');
      found ||= masks > (isCommand ? masksIn(searchedWords(owner)) : 0);
      return false;
    });
    return found;
  };
}

function isSearch(name: string, value: Json): boolean {
  if (SEARCH_NAME.test(name)) return true;
  return QUERY_NAME.test(name) && !stringsIn(value).some((text) => CHANGES_DATA.test(text));
}

function searchedWords(args: JsonObject): string[] {
  return actionOf({ tool: '', args })
    .programs.filter(searches)
    .flatMap(({ words }) => words);
}

function searches({ name, operands: [subcommand = ''], words }: Program): boolean {
  if (name === 'git') return subcommand === 'grep' || subcommand === 'log';
  return (
    SEARCH_PROGRAM.test(name) &&
    !words.some((word) => /^(?:-exec(?:dir)?|--exec|-x|--replace)(?:=|$)/.test(word))
  );
}
