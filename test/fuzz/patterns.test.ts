import assert from 'node:assert/strict';
import { posix, win32 } from 'node:path';
import fc from 'fast-check';
import { compileGlob, globSchema } from '#policy';
import { readPathGlob } from '../../libs/policy/src/context/path-glob.ts';
import { normalisePath } from '../../libs/policy/src/context/path.ts';
import { readJsonPath, valueAt } from '../../libs/policy/src/firewall/json-path.ts';
import { Fault } from '../../libs/policy/src/validation.ts';
import { fuzz, joined, mutated, oneOf, textOf } from './fuzz.ts';

const withSlash = (path) => (path.endsWith('/') ? path : `${path}/`);

describe('paths', () => {
  const TOKENS = ['/', '/', '\\', '.', '..', 'a', 'B', 'e', '\u0301', 'é', ' ', '~', ':', '\0', '%2e'];
  const segments = fc.array(oneOf('a', 'B', '..', '..', '.', '', '...', 'e\u0301'), { maxLength: 6 });
  const pathsFrom = (roots, slash) =>
    mutated(
      joined(
        roots,
        segments.map((all) => all.join(slash)),
      ),
      TOKENS,
    );

  fuzz('one that is taken is where path.posix says', 3000, pathsFrom(oneOf('/', '//', ''), '/'), (path) => {
    const normal = normalisePath(path, '/base/');
    fc.pre(!/^(?:[a-z]:|\\\\)/i.test(path));
    if (normal instanceof Fault) return path.length > 4000 || /^[~\\]|\0|:\/\//.test(path);
    return assert.equal(normal, withSlash(posix.resolve('/base', path)).normalize('NFC'));
  });

  fuzz(
    'a Windows one is where path.win32 says',
    3000,
    pathsFrom(oneOf('C:\\', 'd:/', '\\\\host\\share\\', '\\\\.\\C:\\'), '\\'),
    (path) => {
      const normal = normalisePath(path);
      const plain = path.replace(/^\\\\[.?][\\/](?=[a-z]:[\\/])/i, '');
      // Nodes disagree about other devices.
      fc.pre(!(normal instanceof Fault) && !/^\/|^\\\\[.?][\\/]/.test(plain));
      const spelled = (text) => withSlash(text.replaceAll('\\', '/').toLowerCase().normalize('NFC'));
      assert.equal(spelled(normal), spelled(win32.resolve(plain)));
    },
  );
});

describe('path globs', () => {
  function expanded(glob) {
    const [, before, choices, after] = /^(.*)\{([^{}]*)\}(.*)$/s.exec(glob) ?? [];
    return choices === undefined
      ? [glob]
      : choices.split(',').flatMap((one) => expanded(before + one + after));
  }

  /** Both are lists of characters, and a set in brackets counts as one. */
  function nameMatches([head, ...rest], name) {
    if (head === undefined) return name.length === 0;
    if (head === '*')
      return nameMatches(rest, name) || (name.length > 0 && nameMatches([head, ...rest], name.slice(1)));
    const [char, ...others] = name;
    const fits =
      head.length > 2
        ? head.slice(1, -1).includes(char) !== head.startsWith('[!')
        : head === '?' || head === char;
    return char !== undefined && fits && nameMatches(rest, others);
  }

  /** A glob covers what it names and all that is inside. */
  function covers([head, ...rest], names) {
    if (head === undefined) return true;
    if (head === '**')
      return covers(rest, names) || (names.length > 0 && covers([head, ...rest], names.slice(1)));
    return (
      names.length > 0 &&
      nameMatches(head.match(/\[.+?\]|./gsu), Array.from(names[0])) &&
      covers(rest, names.slice(1))
    );
  }

  const segmentsOf = (text) => text.toLowerCase().split('/').filter(Boolean);
  const LETTERS = ['a', 'a', 'b', 'A', '.a', '$', '📦', '\n'];
  const segment = fc.oneof(
    oneOf('**', '*', '{a,b/a}', '{a,**/b}'),
    textOf([...LETTERS, '*a', '?', '[ab]', '[!a]', '{a,b}', 'a{,b}', '{a,{b,$}}'], 2, 1),
  );
  const slashed = (name, maxLength) =>
    fc.array(name, { minLength: 1, maxLength }).map((names) => names.join('/'));
  const glob = joined(oneOf('/', '**/'), slashed(segment, 3));
  const paths = fc.array(slashed(textOf(LETTERS, 2, 1), 4), { minLength: 10 });

  fuzz('one matches what a naive matcher does', 600, fc.tuple(glob, paths), ([written, names]) => {
    const pattern = readPathGlob(written);
    // After a leading "**", a "*" may stand for the root, as it may for a drive.
    const root = written.startsWith('**') ? [''] : [];
    for (const path of names.map((name) => normalisePath(`/${name}`))) {
      const expected = expanded(written).some((one) =>
        covers(segmentsOf(one), [...root, ...segmentsOf(path)]),
      );
      assert.equal(pattern.test(path), expected, path);
    }
  });

  fuzz(
    'a damaged one is refused, or can be asked',
    600,
    mutated(glob, [...'*?[]{},/\\!^-(|)+.\0\ud83d'.split(''), '[z-a]']),
    (written) => {
      const pattern = readPathGlob(written);
      return pattern instanceof Fault || typeof pattern.test(`/${'a/'.repeat(50)}`) === 'boolean';
    },
  );
});

const nameTokens = ['a', 'b', '.', '_', '*', '\n'];
const toolGlob = joined(oneOf('', '*', '*.', '*_'), textOf(nameTokens, 2), oneOf('', '*', '.*', '_*'));
const toolNames = fc.array(textOf(nameTokens.slice(0, 4)), { minLength: 10 });

fuzz(
  'a tool glob that can be saved matches as its form says',
  1500,
  fc.tuple(toolGlob, toolNames),
  ([glob, names]) => {
    const [, start, fixed, end] = /^(\*(?=[._].))?([^*]*)((?<=.[._])\*)?$/s.exec(glob) ?? [];
    assert.equal(globSchema.safeParse(glob).success, fixed !== undefined || glob === '*');
    // A pattern with "__" also matches the dotted spelling of a name.
    fc.pre(Boolean(fixed) && !glob.includes('__'));
    const any = start && end ? '.+' : '.*';
    const expected = new RegExp(`^${start ? any : ''}${fixed.replaceAll('.', '\\.')}${end ? any : ''}$`, 's');
    for (const name of [...names, ...names.map((each) => glob.replaceAll('*', each))])
      assert.equal(compileGlob(glob)(name), expected.test(name), name);
  },
);

describe('JSON paths', () => {
  const key = fc.oneof(
    textOf(['a', '0', '-', 'é', '.', '"', '\\', ']', '\n', '\x01', '📦'], 3),
    oneOf('__proto__', 'length'),
  );
  const steps = fc.array(fc.oneof(key, fc.nat(2)), { maxLength: 4 });
  const printStep = (step) =>
    /^[\w-]+$/.test(step) && typeof step === 'string' ? `.${step}` : `[${JSON.stringify(step)}]`;
  const print = (path) => `$${path.map(printStep).join('')}`;
  const around = (inner, step) =>
    typeof step === 'number' ? [...Array(step).fill(null), inner] : { [step]: inner };

  fuzz('any place can be named, and is found', 1000, steps, (path) => {
    assert.deepEqual(readJsonPath(print(path)), path);
    return valueAt(path.reduceRight(around, 'here'), path) === 'here';
  });

  fuzz(
    'a damaged one is refused, or finds nothing inherited',
    2000,
    mutated(steps.map(print), [...'$.[]"\\*0 '.split(''), '\\u']),
    (text) => {
      const path = readJsonPath(text);
      fc.pre(!(path instanceof Fault) && path.length > 0);
      for (const empty of [{}, [], '', 0, null]) assert.equal(valueAt(empty, path), undefined);
    },
  );
});
