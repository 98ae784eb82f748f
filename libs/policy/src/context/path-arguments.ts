import { isJsonObject, type Json, type JsonObject } from '#json';
import { isAmong, isProseName, visitArguments } from '../call/arguments.ts';
import { isNumber } from '../number.ts';
import { MAX_PATH_LENGTH } from './path.ts';

const PATH_NAME =
  /^(?:(?:path|file|file_?name|file_?path|dir|folder|source|destination)s?|director(?:y|ies)|pathname|src|dst|dest|cwd|workdir|root)$/;
// Names are folded, so where a word starts cannot be seen: `outputpath` may be read as `outputPath`.
const PATH_SUFFIX = /(?:(?:path|file|filename|dir|folder)s?|director(?:y|ies))$/;
const XPATH_NAME = /(?:^|[_-])xpaths?$/;
const PROSE_SUFFIX = /(?:patterns?|message|description|[_-](?:text|body|content|title|comment))$/;

const FILE_URL = /^\s*file:/i;
const ABSOLUTE = /^\s*["']?(?:\/|~(?:[a-z_][\w.-]*)?[\\/]|[a-z]:[\\/]|\\\\[^\\/]+[\\/]|file:\/)/i;
const CLIMBS = /^(?:[^\s:]*[\\/])?\.\.[\\/]/;
const CODE_COMMENT = /^\s*(?:\/\*+|\/\/+)\s+[^\s/]/;

/** The paths in a call: the arguments named in `only`, or else those with a path's name or a path's form. */
export function pathsIn(args: JsonObject, only: readonly string[] | undefined): Json[] {
  const paths: Json[] = [];
  const addIfPath = (text: string) => {
    if (hasPathForm(text)) paths.push(FILE_URL.test(text) ? pathOfFileUrl(text) : text);
  };
  if (!only) Object.keys(args).forEach(addIfPath);
  visitArguments(args, (name, value) => {
    // As in `files: { "/a/b.txt": "…" }`.
    if (!only && isJsonObject(value)) Object.keys(value).forEach(addIfPath);
    if (typeof value !== 'string' && !isNumber(value)) return true;
    const named = only ? isAmong(only, name) : PATH_NAME.test(name);
    if (typeof value === 'string' && /^ur[il]s?$/.test(name) && FILE_URL.test(value)) {
      if (named || !only) paths.push(pathOfFileUrl(value));
    } else if (named) {
      paths.push(value);
    } else if (!only && typeof value === 'string' && !XPATH_NAME.test(name)) {
      if (PATH_SUFFIX.test(name) && !/profiles?$/.test(name)) paths.push(value);
      else if (!isProseName(name) && !PROSE_SUFFIX.test(name)) addIfPath(value);
    }
    return false;
  });
  return paths;
}

/** Whether the text is an absolute path, or a relative one that climbs with `..`. */
function hasPathForm(text: string): boolean {
  if (!ABSOLUTE.test(text)) return CLIMBS.test(text);
  return /\.\.[\\/]/.test(text) || !(CODE_COMMENT.test(text) || isBase64File(text));
}

// Base64 can start with a slash, and a JPEG's always does.
function isBase64File(text: string): boolean {
  if (/[^A-Za-z\d+/=\r\n]/.test(text)) return false;
  return text.startsWith('/9j/') || text.replaceAll(/[/\r\n]/g, '').length > MAX_PATH_LENGTH;
}

/** A URL that is not a plain local one is kept as written, and is refused as no path. */
function pathOfFileUrl(url: string): string {
  const [, drivePath, path] = /^file:\/\/(?:\/([a-z]:\/[^?#]*)|(\/[^?#]*))$/i.exec(url) ?? [];
  try {
    return decodeURIComponent(drivePath ?? path ?? url.trim());
  } catch {
    return url.trim();
  }
}
