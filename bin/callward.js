#!/usr/bin/env node
// CommonJS, because a coding agent waits for `callward hook` around every tool call, and Node's loader of ES modules
// takes longer than the hook itself.
const { existsSync } = require('node:fs');

function runHook(words) {
  try {
    const folder = `${__dirname}/../dist/apps/cli/src/hook`;
    // scripts/bundle-hook.js makes the first from the second.
    const hook = require(existsSync(`${folder}/bundle.cjs`) ? `${folder}/bundle.cjs` : `${folder}/main.js`);
    void hook.runHook(words);
  } catch (error) {
    console.error(`callward hook: ${String(error)}. Nothing ran. Install Callward again.`);
    // Agents run the tool after any other exit code.
    process.exit(2);
  }
}

async function runProgram() {
  // From Node 22 on, this spares each service the compiling of its dependencies at every start.
  require('node:module').enableCompileCache?.();

  // npm can be told to skip install scripts, and then re2 has no binary yet.
  const re2 = require('node:path').join(require.resolve('re2'), '../build/Release/re2.node');
  if (!existsSync(re2)) await import('../scripts/set-up-re2.js');

  await import('../dist/apps/cli/src/main.js');
}

const [command, ...words] = process.argv.slice(2);
if (command === 'hook' && !words.includes('--help') && !words.includes('-h')) runHook(words);
else void runProgram();
