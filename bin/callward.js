#!/usr/bin/env node
import module from 'node:module';

// From Node 22 on, this spares each service the compiling of its dependencies at every start.
module.enableCompileCache?.();

await import('#apps/cli');
