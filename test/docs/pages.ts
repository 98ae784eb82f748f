import { readdirSync, readFileSync } from 'node:fs';
import GithubSlugger from 'github-slugger';
import { marked } from 'marked';

const markdownIn = (folder) =>
  readdirSync(folder)
    .filter((name) => name.endsWith('.md'))
    .map((name) => (folder === '.' ? name : `${folder}/${name}`));

export function readPage(file: string) {
  const source = readFileSync(file, 'utf8');
  const tokens = [];
  void marked.walkTokens(marked.lexer(source), (token) => void tokens.push(token));
  const all = (...types) => tokens.filter(({ type }) => types.includes(type));
  const slugs = new GithubSlugger();
  let from = 0;
  return {
    file,
    /** `kind` is what follows the opening fence. */
    blocks: all('code').map(({ lang = '', text }) => {
      from = source.indexOf(text.split('\n')[0], source.indexOf(`\`\`\`${lang}\n`, from));
      return { place: `${file}:${source.slice(0, from).split('\n').length}`, kind: lang, text };
    }),
    spans: all('codespan').map(({ text }) => text),
    links: all('link', 'image').map(({ href }) => href),
    anchors: all('heading').map(({ text }) => slugs.slug(text)),
  };
}

export const pages = [...markdownIn('.'), ...markdownIn('docs'), ...markdownIn('docs/reference')].map(
  readPage,
);
