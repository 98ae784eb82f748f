#!/usr/bin/env node
// The node-gyp that re2 asks for crashes on Node 20, and downloads headers that Node already has.
// This runs npm's own copy instead, which always suits the Node at hand, and points it at those headers.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';

const { npm_config_node_gyp: nodeGyp, CXXFLAGS = '' } = process.env;

// npm installs a git URL twice, and sets this the first time. Only the second is kept.
if (process.env['_PACOTE_NO_PREPARE_']) process.exit(0);
if (!nodeGyp) throw new Error('this must be run by npm');

const env = { ...process.env };
// Debug symbols slow the compiler down, and are most of the binary's size.
const flags = ['-g0'];
const prefix = dirname(dirname(process.execPath));
// A `nodedir` in the user's npm config may be another Node's, and the binary must load in this one.
if (existsSync(join(prefix, 'include/node/node.h'))) {
  env['npm_config_nodedir'] = prefix;
  // A Node that shares its libuv, as conda's does, keeps that header outside its own folder.
  flags.push(`-idirafter "${join(prefix, 'include')}"`);
}
const { status } = spawnSync(process.execPath, [nodeGyp, ...process.argv.slice(2)], {
  stdio: 'inherit',
  env: { ...env, CXXFLAGS: [...flags, CXXFLAGS].join(' ') },
});
process.exit(status ?? 1);
