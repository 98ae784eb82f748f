#!/usr/bin/env node
// The node-gyp that re2 asks for crashes on Node 20, and downloads headers that Node already has.
// This runs npm's own copy instead, which always suits the Node at hand, and points it at those headers.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';

const { npm_config_node_gyp: nodeGyp, npm_config_nodedir: nodedir, CXXFLAGS = '' } = process.env;
if (!nodeGyp) throw new Error('re2 must be compiled through npm: run `callward --version`');

const prefix = dirname(dirname(process.execPath));
const headers = !nodedir && existsSync(join(prefix, 'include/node/node.h')) ? [`--nodedir=${prefix}`] : [];
const { status } = spawnSync(process.execPath, [nodeGyp, ...process.argv.slice(2), ...headers], {
  stdio: 'inherit',
  // Debug symbols slow the compiler down, and are most of the binary's size.
  env: { ...process.env, CXXFLAGS: `-g0 ${CXXFLAGS}` },
});
process.exit(status ?? 1);
