import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pages, readPage } from './pages.ts';

function resolves(from, link) {
  const [path, anchor] = link.split('#');
  const file = path ? join(dirname(from), path) : from;
  if (!existsSync(file)) return false;
  return !anchor || (pages.find((page) => page.file === file) ?? readPage(file)).anchors.includes(anchor);
}

test.each(pages)('$file links to files and headings that exist', ({ file, links, spans }) => {
  const relative = links.filter((link) => !/^[a-z]+:/.test(link));
  expect(relative.filter((link) => !resolves(file, link))).toEqual([]);
  const paths = spans.filter((span) =>
    /^(apps|bench|clients|deploy|docs|examples|libs|scripts|test)\/[\w./-]*$/.test(span),
  );
  expect(paths.filter((path) => !existsSync(path))).toEqual([]);
});

test('the README leads to the index, and the index to every other page', () => {
  expect(readPage('README.md').links).toContain('docs/README.md');
  const listed = readPage('docs/README.md').links.map((link) => join('docs', link));
  const unlisted = pages.map(({ file }) => file).filter((file) => !listed.includes(file));
  expect(unlisted).toEqual(['README.md', 'docs/README.md']);
});
