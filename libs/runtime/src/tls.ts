import { readFileSync } from 'node:fs';
import type { Server } from 'node:net';
import { createSecureContext, Server as TlsServer } from 'node:tls';
import { log } from './log.ts';
import { repeat } from './repeat.ts';

const [CERT, KEY] = ['CALLWARD_TLS_CERT_FILE', 'CALLWARD_TLS_KEY_FILE'];
const LOOK_EVERY_MS = 2000;

/** Less than a service's time to drain: a client that stalls its handshake must not hold up a stop. */
const HANDSHAKE_MS = 5000;

/** The options with which every port of this process serves HTTPS, or nothing if they serve HTTP. */
export function tlsOptions() {
  const { [CERT]: certFile, [KEY]: keyFile } = process.env;
  if (!certFile && !keyFile) return undefined;
  if (!certFile || !keyFile) throw new Error(`set both ${CERT} and ${KEY}, or neither`);
  try {
    const pair = { cert: readFileSync(certFile, 'utf8'), key: readFileSync(keyFile, 'utf8') };
    if (!pair.cert || !pair.key) throw new Error('one is empty');
    createSecureContext(pair);
    return { ...pair, handshakeTimeout: HANDSHAKE_MS };
  } catch (error) {
    throw new Error(
      `${CERT} and ${KEY} must name a certificate and its key, in PEM: ${(error as Error).message}`,
    );
  }
}

/** Gives new connections the certificate that is on disk. Until both files agree, the one in use stays. */
export function followCertificate(server: Server): void {
  if (!(server instanceof TlsServer)) return;
  let inUse: string | undefined;
  const following = repeat('reading the TLS certificate', LOOK_EVERY_MS, () => {
    const options = tlsOptions();
    if (options && options.cert !== inUse) {
      server.setSecureContext(options);
      if (inUse) log.info('took up a new TLS certificate');
      inUse = options.cert;
    }
    return Promise.resolve();
  });
  server.once('close', () => void following.stop());
}
