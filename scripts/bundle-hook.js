// Joins the usual path of `callward hook` into one file, which Node loads in a third less time.
import { build } from 'vite';

const folder = 'dist/apps/cli/src/hook';

await build({
  configFile: false,
  logLevel: 'error',
  build: {
    ssr: `${folder}/main.js`,
    outDir: folder,
    emptyOutDir: false,
    rolldownOptions: {
      // What it loads only when it has to.
      external: ['./open-session.js', '../stack/data-dir.js', '../login/refresh.js'],
      output: { format: 'cjs', entryFileNames: 'bundle.cjs' },
    },
  },
});
