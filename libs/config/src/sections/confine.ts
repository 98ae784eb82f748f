import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { z } from 'zod';

const paths = z
  .array(z.string().regex(/^[^*?[\]]+$/, 'must be a file or folder, without wildcards'))
  .default([]);

const host = z
  .string()
  .regex(
    /^(localhost|(\*\.)?[\w-]+(\.[\w-]+)+|\[[\da-fA-F:]+\])(:\d{1,5})?$/,
    'must be a host with an optional port, such as api.example.com, *.example.com or 127.0.0.1:3000',
  );

const confinement = z.strictObject({
  read: paths.describe("What it may read, besides the system's own folders"),
  write: paths.describe('What it may read and write'),
  hosts: z.array(host).default([]).describe('The hosts that it may reach, each with an optional port'),
});

export type Confinement = z.output<typeof confinement>;

export const confineSchema = z
  .union([confinement, z.literal(false)], { error: 'must be false, or have "read", "write" and "hosts"' })
  .describe(
    "For stdio: the only folders and hosts that it may use. Without this, only Callward's files and processes are hidden from it, and `false` hides nothing",
  );

/** With absolute paths. */
export function confinementOf(
  written: Confinement | false | undefined,
  folder: string,
): Confinement | boolean {
  if (!written) return written ?? true;
  const absolute = (path: string) =>
    resolve(
      folder,
      path.replace(/^~(?=\/|$)/, () => homedir()),
    );
  return { read: written.read.map(absolute), write: written.write.map(absolute), hosts: written.hosts };
}
