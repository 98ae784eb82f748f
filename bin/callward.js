#!/usr/bin/env node
import { existsSync } from 'node:fs';
import module from 'node:module';

// From Node 22 on, this spares each service the compiling of its dependencies at every start.
module.enableCompileCache?.();

// npm can be told to skip install scripts, and then re2 has no binary yet.
const re2 = new URL('build/Release/re2.node', import.meta.resolve('re2'));
if (!existsSync(re2)) await import('../scripts/set-up-re2.js');

await import('#apps/cli');
