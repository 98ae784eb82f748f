import type { Json } from '#json';
import RE2 from 're2';
import { inRange, readAddress, readRange } from '../network/address.ts';
import { compareNumbers, isNumber, type JsonNumber, nearestDouble } from '../number.ts';
import { valid } from '../validation.ts';
import { stringsIn } from '../call/arguments.ts';
import type { Clause, Scalar } from './clause-schema.ts';
import { readJsonPath, valueAt } from './json-path.ts';

/** False for a value that is missing or of the wrong type. It never throws. */
export type ValueTest = (value: Json | undefined) => boolean;

export function compileClause(clause: Clause): ValueTest {
  const test = compileOperator(clause);
  const path = valid(readJsonPath(clause.path));
  if (path.length > 0) return (root) => test(valueAt(root, path));
  return clause.op === 'contains' || clause.op === 'regex' ? (root) => stringsIn(root).some(test) : test;
}

export function compileOperator({ op, value: operand }: Clause): ValueTest {
  switch (op) {
    case 'eq':
      return isNumber(operand) ? isOneOf([operand]) : (value) => value === operand;
    case 'in':
      return isOneOf(operand);
    case 'gt':
      return (value) => isNumber(value) && compareNumbers(value, operand) > 0;
    case 'lt':
      return (value) => isNumber(value) && compareNumbers(value, operand) < 0;
    case 'contains':
      return (value) => typeof value === 'string' && value.includes(operand);
    case 'regex': {
      const regex = new RE2(operand, 'u');
      return (value) => typeof value === 'string' && regex.test(encodedOnce(value));
    }
    case 'cidr_match': {
      const range = valid(readRange(operand));
      return (value) => {
        const address = typeof value === 'string' && readAddress(value);
        return address ? inRange(address, range) : false;
      };
    }
  }
}

const LONG_TEXT = 1024;
let encoded = { text: '', bytes: Buffer.alloc(0) };

// RE2 reads UTF-8, and encoding a long text costs more than searching it. Rules read the same text one after another.
function encodedOnce(text: string): string | Buffer {
  if (text.length <= LONG_TEXT) return text.toWellFormed();
  if (text !== encoded.text) encoded = { text, bytes: Buffer.from(text) };
  return encoded.bytes;
}

export function isOneOf(operands: readonly Scalar[]): ValueTest {
  const others = new Set<unknown>(operands.filter((operand) => !isNumber(operand)));
  const numbers = new Map<number, JsonNumber[]>();
  for (const number of operands.filter(isNumber)) {
    const alike = numbers.get(nearestDouble(number));
    if (alike) alike.push(number);
    else numbers.set(nearestDouble(number), [number]);
  }
  return (value) => {
    if (!isNumber(value)) return others.has(value);
    return numbers.get(nearestDouble(value))?.some((number) => compareNumbers(value, number) === 0) ?? false;
  };
}
