import { readKeywords } from './keywords.ts';
import { parseSql } from './parser.ts';
import type { SqlReading } from './reading.ts';
import { readTree } from './tree.ts';

const MAX_LENGTH = 200_000;

/** What SQL text does. It never throws for bad text: what PostgreSQL would not parse comes back as `unread`. */
export function readSql(text: string): SqlReading {
  const tree = text.length > MAX_LENGTH ? `it is longer than ${MAX_LENGTH} characters` : parseSql(text);
  if (typeof tree === 'string') return readKeywords(text, tree);
  return readTree(tree) ?? readKeywords(text, 'it is too complex');
}
