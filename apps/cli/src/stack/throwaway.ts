import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startStack, type Stack, type StackOptions } from './stack.ts';

/** A stack on free ports in a temporary folder, which `stop` removes. */
export async function startThrowawayStack(options: Omit<StackOptions, 'dataDir'>): Promise<Stack> {
  const dataDir = await mkdtemp(join(tmpdir(), 'callward-'));
  const remove = () => rm(dataDir, { recursive: true, force: true });
  try {
    const stack = await startStack({ ...options, dataDir });
    return { ...stack, stop: () => stack.stop().then(remove) };
  } catch (error) {
    await remove();
    throw error;
  }
}
