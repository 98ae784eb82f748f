import type { ProgramEntries } from './schema.ts';

const PRINTS = { effect: 'read', operands: 'read...' } as const;
const LISTS = { effect: 'read', operands: 'list...' } as const;
// The usual ways to see which names a `.env` sets, without their values.
const VALUES_REMOVED = [
  '',
  '=',
  '=***',
  '=...',
  '=<redacted>',
  '=redacted',
  '=[redacted]',
  '=<hidden>',
  '=<set>',
]
  .flatMap((mask) => [`s/=.*/${mask}/`, `s/=.*$/${mask}/`])
  .join(' ');
const NAMES_MATCHED = '^[a-z_]*= ^[a-z_]+= ^[a-z_]+ ^[a-z0-9_]+= ^[a-z0-9_]+ ^[a-z_0-9]+= ^[^=]+ ^[^=]*=';
const SEARCHES: ProgramEntries[string] = {
  effect: 'read',
  operands: 'text read...',
  options: {
    text: `-e --regexp -A -B -C -m --max-count --context --after-context --before-context --exclude --exclude-dir
      --ignore --ignore-dir --type --type-not --max-depth --replace --sort`,
    use: '-f --file --ignore-file',
    read: '--include --glob --iglob',
  },
  when: [
    { has: '-e --regexp -f --file', operands: 'read...' },
    { has: '-r -R --recursive', recursive: true },
    {
      has: '-l -L -c -q --quiet --count --files-with-matches --files-without-match',
      lacks: '-e',
      operands: 'text list...',
    },
    { has: ['-o --only-matching', NAMES_MATCHED], lacks: '-e -f -z', operands: 'text list...' },
    { has: '--files', operands: 'list...' },
  ],
};

/** Programs for files, text and archives. */
export const FILES: ProgramEntries = {
  'cat|gcat': { ...PRINTS, prints: 'input' },
  'tac|nl|rev|less|more|most|bat|batcat|view|strings|xxd|od|hexdump|hd|base32|basenc|uniq|paste|join|comm|fold|fmt|expand|unexpand|column|pr|shuf|look|zcat|gzcat|bzcat|xzcat|zstdcat|zless|sdiff|colordiff|delta|difft|envsubst|glow|pygmentize':
    PRINTS,
  'type|get-content|gc': { ...PRINTS, windows: true, options: { read: '-path -literalpath' } },
  'head|tail|ghead|gtail': { ...PRINTS, options: { text: '-n -c --lines --bytes' } },
  cut: {
    ...PRINTS,
    options: { text: '-d -f -c -b' },
    when: [{ has: ['-d= -d==', '-f=1'], operands: 'list...' }],
  },
  'sort|base64|iconv': { ...PRINTS, options: { text: '-k -t -w', replace: '-o --output' } },
  'base64|base32|basenc|xxd': { when: [{ has: '-d -D --decode -r', prints: 'decoded' }] },
  diff: {
    ...PRINTS,
    options: { text: '-x --exclude -I -U' },
    when: [{ has: '-q --brief', operands: 'list...' }],
  },
  'grep|egrep|fgrep|ggrep|zgrep|ugrep|select-string|findstr': SEARCHES,
  'rg|ag|ack': { ...SEARCHES, recursive: true },
  rg: { options: { text: '-t -T -j -r -M -E', read: '-g' } },
  'sed|gsed': {
    effect: 'read',
    operands: 'text read...',
    options: { text: '-e --expression', use: '-f --file' },
    when: [
      { has: '-e --expression -f --file', operands: 'read...' },
      { has: VALUES_REMOVED, lacks: '-e --expression -f --file', operands: 'text list...' },
      { has: '-i --in-place', effect: 'write', operands: 'text write...' },
      { has: ['-i --in-place', '-e --expression -f --file'], operands: 'write...' },
    ],
  },
  'awk|gawk|mawk|nawk': {
    effect: 'read',
    operands: 'code read...',
    options: { text: '-F -v -i', use: '-f' },
    when: [{ has: '-f', operands: 'read...' }],
  },
  'jq|yq|gojq|jaq|dasel|xq': {
    effect: 'read',
    operands: 'text read...',
    options: { text: '--arg --argjson --indent -o -p' },
    when: [
      // These take two values, so the filter's place is not known.
      { has: '--arg --argjson', operands: 'text... use' },
      { has: '-i --inplace', effect: 'write', operands: 'text write...' },
    ],
  },
  'yq e|eval|ea|eval-all': {
    effect: 'read',
    operands: 'text read...',
    when: [{ has: '-i --inplace', effect: 'write', operands: 'text write...' }],
  },
  'ls|ll|la|dir|eza|exa|lsd|stat|file|wc|du|df|readlink|realpath|cmp|md5|md5sum|shasum|sha1sum|sha256sum|sha512sum|cksum|lsattr|getfacl|cloc|tokei|get-childitem|gci|get-item':
    LISTS,
  tree: { ...LISTS, options: { text: '-I -L -P' } },
  'fd|fdfind': {
    effect: 'read',
    operands: 'text list...',
    input: 'arguments',
    options: { text: '-e -t -E -d', program: '-x -X --exec --exec-batch' },
  },
  'rm|grm|unlink': {
    operands: 'delete...',
    when: [
      { has: '-r -R --recursive', recursive: true },
      { has: ['-r -R --recursive', '-f --force'], risk: 'forced_delete' },
    ],
  },
  'rimraf|del-cli|premove': { operands: 'delete...', recursive: true },
  'remove-item|ri|del|erase|rd': {
    operands: 'delete...',
    windows: true,
    options: { delete: '-path -literalpath', text: '-erroraction -ea -exclude' },
    when: [
      { has: '-recurse -r /s', recursive: true },
      // Its paths come down a pipe.
      { has: '-recurse -r', bare: true, lacks: '-path -literalpath', risk: 'deletes_files' },
    ],
  },
  'copy|copy-item|xcopy|move|move-item|set-content|out-file': { windows: true },
  'rmdir|mkdir|md|touch|mkfifo|trash|trash-put|new-item': {
    operands: 'write...',
    options: { text: '-m -d -t' },
  },
  rmdir: { windows: true, when: [{ has: '/s -recurse', operands: 'delete...', recursive: true }] },
  'shred|srm|wipe': {
    effect: 'destroy',
    risk: 'deletes_files',
    operands: 'delete...',
    options: { text: '-n --iterations -s' },
  },
  truncate: {
    operands: 'replace...',
    options: { text: '-s --size -r' },
    when: [{ has: '-s=0 --size=0', operands: 'delete...' }],
  },
  'cp|gcp|copy|copy-item|xcopy|ditto': {
    operands: 'read... target',
    options: { write: '-t --target-directory' },
    when: [
      { has: '-r -R -a --recursive --archive -recurse', recursive: true },
      { has: '-n --no-clobber --update=none', operands: 'read... write' },
      { has: '-t --target-directory', operands: 'read...' },
      { has: '/dev/null', operands: 'text delete' },
    ],
  },
  install: {
    operands: 'read... target',
    options: { text: '-m -o -g' },
    when: [{ has: '-d', operands: 'write...' }],
  },
  'mv|move|move-item': {
    operands: 'move... target',
    recursive: true,
    options: { write: '-t' },
    when: [
      { has: '-t', operands: 'move...' },
      { has: '/dev/null', operands: 'delete...' },
    ],
  },
  ln: { operands: 'read write', when: [{ has: '-s --symbolic', operands: 'use link' }] },
  'tee|sponge|set-content|out-file': {
    operands: 'replace...',
    prints: 'input',
    when: [{ has: '-a --append', operands: 'write...' }],
  },
  'dd|dcfldd': {
    effect: 'read',
    operands: 'text...',
    options: { read: 'if', replace: 'of' },
    when: [{ has: 'of', effect: 'write' }],
  },
  'chmod|chown|chgrp|chattr|setfacl': {
    operands: 'text write...',
    when: [{ has: '-R --recursive', recursive: true }],
  },
  'vi|vim|nvim|nano|emacs|ed|ex': { operands: 'move...', options: { text: '-c' } },
  'code|cursor|subl|open|xdg-open|start|dos2unix': {},
  'pbcopy|xclip|xsel|wl-copy|clip': { operands: 'read...' },
  'patch|apply_patch|applypatch': {
    input: 'patch',
    operands: 'write use',
    options: { use: '-i', text: '-p', cwd: '-d' },
  },
  'tar|gtar|bsdtar': {
    operands: 'read...',
    recursive: true,
    options: {
      use: '-f --file -T -X',
      cwd: '-C --directory',
      text: '--exclude --strip-components --transform',
    },
    when: [
      {
        has: '-x --extract -t --list xf xzf xvf xzvf xvzf zxf zxvf xjf tf tzf tvf',
        lacks: '-O',
        operands: 'list...',
        prints: 'input',
      },
      { has: '--remove-files', risk: 'deletes_files' },
    ],
  },
  zip: {
    operands: 'write read...',
    recursive: true,
    options: { text: '-x --exclude -P' },
    when: [{ has: '-x --exclude', lacks: '.env', operands: 'write read list...' }],
  },
  '7z|7za|7zz|rar': { operands: 'text use read...', recursive: true },
  unzip: { operands: 'use text...', options: { write: '-d' }, when: [{ has: '-p -c', operands: 'read...' }] },
  'gzip|gunzip|bzip2|bunzip2|xz|unxz|zstd|lz4|pigz|brotli|pv': { operands: 'read...', prints: 'input' },
  'split|csplit': { operands: 'read write', options: { text: '-b -l -n -a' } },
};
