import { printable } from '../operator/terminal.ts';
import { askReadiness } from '../processes/readiness.ts';
import { liveRecord } from '../stack/record.ts';
import { readStartSettings } from '../stack/start-settings.ts';

/** The exit code is 1 unless the stack is ready. */
export async function printStatus(dataDir: string): Promise<void> {
  const { lines, isReady } = await stackStatus(dataDir);
  console.log(lines.map(printable).join('\n'));
  if (!isReady) process.exitCode = 1;
}

async function stackStatus(dataDir: string): Promise<{ lines: string[]; isReady: boolean }> {
  const record = liveRecord(dataDir);
  if (!record) {
    const next = readStartSettings(dataDir)
      ? "An agent's next tool call starts it."
      : 'Start it with `callward up`.';
    return { lines: [`Callward is not running in ${dataDir}. ${next}`], isReady: false };
  }
  const { owner, addresses } = record;
  if (!addresses) return { lines: [`Callward is starting (process ${owner.pid}).`], isReady: false };
  const { ready: isReady } = await askReadiness(addresses.gatewayUrl, AbortSignal.timeout(3000));
  const lines = [
    `Callward is running (process ${owner.pid})${isReady ? '' : ', but its gateway is not ready'}.`,
    '',
    `  Gateway       ${addresses.gatewayUrl}`,
    `  Operator API  ${addresses.controlUrl}`,
    `  Config        ${addresses.configFile ?? 'none'}`,
    `  Data          ${dataDir}`,
  ];
  return { lines, isReady };
}
