const BYTES_PER_TOKEN = 4;
/** About what a large image costs. Its base64 is a hundred times as long. */
const TOKENS_PER_ATTACHMENT = 2000;
const ATTACHMENT = /(?:;base64,|"data": ?")[A-Za-z\d+/]+/g;

export function estimateTokens(bytes: number): number {
  return Math.ceil(bytes / BYTES_PER_TOKEN);
}

export function estimateInputTokens(body: Buffer): number {
  let bytes = body.length;
  if (body.includes('base64'))
    for (const [attachment] of body.toString('latin1').matchAll(ATTACHMENT))
      bytes -= Math.max(0, attachment.length - TOKENS_PER_ATTACHMENT * BYTES_PER_TOKEN);
  return estimateTokens(bytes);
}
