#!/usr/bin/env node
const [command, ...words] = process.argv.slice(2);

if (command === 'hook' && !words.includes('--help') && !words.includes('-h')) {
  // A coding agent waits for this around every tool call, so it skips all that the other commands load.
  try {
    const { runHook } = await import('../dist/apps/cli/src/hook/main.js');
    await runHook(words);
  } catch (error) {
    console.error(`callward hook: ${String(error)}. Nothing ran. Install Callward again.`);
    // Agents run the tool after any other exit code.
    process.exit(2);
  }
} else {
  // From Node 22 on, this spares each service the compiling of its dependencies at every start.
  process.getBuiltinModule('node:module').enableCompileCache?.();

  // npm can be told to skip install scripts, and then re2 has no binary yet.
  const re2 = new URL('build/Release/re2.node', import.meta.resolve('re2'));
  if (!process.getBuiltinModule('node:fs').existsSync(re2)) await import('../scripts/set-up-re2.js');

  await import('#apps/cli');
}
