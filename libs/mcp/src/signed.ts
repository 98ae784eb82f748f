/** With this header, the body of a POST to the MCP endpoint is a SEAL envelope, whose payload is the message. */
export const ENVELOPE_HEADER = 'callward-envelope';

/** A GET has no body to sign, so a signing client opens its stream of notifications with this request. */
export const SIGNED_LISTEN = 'seal/listen';
