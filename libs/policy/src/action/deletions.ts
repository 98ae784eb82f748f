import { type PathUse, UNKNOWN } from './action.ts';
import { baseName, below, isGlob } from './paths.ts';

const anyOf = (list: string) => list.trim().split(/\s+/).join('|');

/** Folders that a tool makes, wherever in the project they are. */
const GENERATED = new RegExp(
  `(?:^|/)(?:${anyOf(String.raw`
    node_modules bower_components jspm_packages __pycache__ __generated__ __snapshots__ __pypackages__ site-packages pods deriveddata
    cmakefiles htmlcov [^/]*\.(?:egg-info|egg|dist-info|dsym|xcarchive|xcresult|xcframework|app|build|tmp|bak)
    \.(?:next|nuxt|output|svelte-kit|astro|angular|vite|vitepress/dist|turbo|nx|expo|docusaurus|vercel|netlify|wrangler)
    \.(?:serverless|aws-sam|terraform|gradle|cxx|dart_tool|tox|nox|eggs|hypothesis|ipynb_checkpoints|nyc_output|swc|vs)
    \.(?:stack-work|bundle|pnpm-store|pnpm|npm|yarn|parcel|rollup|webpack|open-next|react-router|contentlayer|ds_store)
    \.(?:elixir_ls|metals|bloop|bsp|pixi|direnv|vscode-test|playwright[\w-]*|git/(?:rebase-merge|rebase-apply))
    \.[\w.-]*cache[\w.-]* dist`)})(?:/|$)`,
);
/** Words in the names of build output. Under a source folder they name source, as in `src/cache`. */
const OUTPUT = new RegExp(
  `(?:^|[/._*-])(?:${anyOf(`
    builds? dist out outputs? target bin obj gen generated compiled bundles? artifacts? releases? debug coverage cov
    reports? results? traces? logs? caches? tmp temp scratch venv[\\d.]* virtualenv vendor deps wheelhouse wheels site staging
    snapshots screenshots storybook-static bazel zig-out pkg/dist esm cjs libcjs libesm es2015 typings umd downloads extracted`)})(?:$|[/._*-]|\\d)`,
);
const OUTPUT_AT_TOP = /^\.?env(?:\/|$)/;
const SOURCE_FOLDER = /(?:^|\/)(?:src|\.git)\//;
const SOURCE_TYPE = new RegExp(
  `(?:\\*|\\.(?:${anyOf(`
    [cm]?[jt]sx? py rb go rs java kt swift c h cc cpp hpp cs php scala exs? vue svelte s?css html md sql sh ya?ml json
    toml tf ipynb db sqlite3? docx? xlsx?`)}))$`,
);
const FILE_NAME = /[^/.]\.(?!git$|d$)[a-z][a-z\d]{0,11}\*?$|(?:^|\/)\.(?:coverage|eslintcache)[^/]*$/;

const TEMPORARY =
  /^(?:\/private)?\/(?:tmp|var\/tmp|var\/folders|dev\/shm)\/[^/]+|^.*\/appdata\/local\/temp\/[^/]+/;
const CACHE =
  /\/(?:\.cache|library\/caches|deriveddata|\.npm|\.gradle\/caches|\.m2\/repository|\.cargo\/registry|\.pnpm-store)(?:\/|$)|^\/var\/(?:cache|lib\/apt\/lists)\//;

const OUTPUT_OR_SOURCE =
  /(?:^|\/)(?:libs?|es|types|public|static|www|docs?|html|pkg|packages|modules?)(?:\/\*)?$/;
/** Where people keep files. Hidden ones are settings, and the types are those that are often the only copy. */
const USER_FOLDER = /^(?:~|(?:[a-z]:|(?:\/mnt)?\/[a-z])?\/(?:home|users)\/[^/]+)\/[^.]/;
const KEPT_FILE =
  /\/\.|\.(?:db|sqlite3?|sql|dump|bak|kdbx|pem|key|pdf|docx?|xlsx?|pptx?|jpe?g|heic|mov|mp4)$/;

/** Whether it is a folder of the project with a name, such as `lib`, that only some projects give to build output. */
export function mayBeOutput(path: string, project: string): boolean {
  return OUTPUT_OR_SOURCE.test(below(project, path) ?? '');
}

/** Whether a deletion loses more than one ordinary file, build output, or temporary files. All in lower case. */
export function losesFiles(
  path: string,
  { recursive, from }: PathUse,
  project: string,
  home: string,
): boolean {
  const inside = project === '/' || project === home ? undefined : below(project, path);
  if (inside !== undefined) return losesSource(inside, recursive);
  if (below(path, project) !== undefined || below(path, home) !== undefined) return true;
  if (CACHE.test(path) || isTemporary(path, project, home)) return false;
  if (path.startsWith(UNKNOWN)) return losesSource(path, recursive);
  if (!recursive && project !== '.' && isOrdinaryFile(path, home)) return false;
  // A file tool has its own root, which may be the project.
  if (project === '.' && from !== 'command') return losesSource(path, recursive);
  const own = project === home ? below(home, path) : undefined;
  return own === undefined || own.includes('/') || own.startsWith('.') || losesSource(own, recursive);
}

function isOrdinaryFile(path: string, home: string): boolean {
  const own = below(home, path);
  const name = own === undefined ? path : `~/${own}`;
  return (
    USER_FOLDER.test(name) &&
    FILE_NAME.test(name) &&
    !KEPT_FILE.test(name) &&
    !isGlob(name) &&
    !name.includes(UNKNOWN)
  );
}

function isTemporary(path: string, project: string, home: string): boolean {
  const folder = TEMPORARY.exec(path)?.[0];
  return (
    folder !== undefined &&
    !folder.endsWith('/*') &&
    below(folder, project) === undefined &&
    below(folder, home) === undefined
  );
}

function losesSource(path: string, recursive: boolean): boolean {
  if (GENERATED.test(path) || OUTPUT_AT_TOP.test(path)) return false;
  const source = path.search(SOURCE_FOLDER);
  if (OUTPUT.test(source === -1 ? path : path.slice(0, source))) return false;
  const name = baseName(path);
  if (!isGlob(name)) return recursive && !FILE_NAME.test(path);
  // A pattern with a name of its own, such as `test_*.py`, picks a few files.
  if (/^\.?[*?[]/.test(name))
    return SOURCE_TYPE.test(name) && !/^\*\.[\w.]+\.\w+$|^\*[^.*]|\.\w+\.?\*$/.test(name);
  return recursive && !FILE_NAME.test(path);
}
