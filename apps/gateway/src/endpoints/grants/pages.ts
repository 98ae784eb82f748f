import type { FastifyReply } from 'fastify';

/** Ends a sign-in. The person reads the message, so it holds no secret. */
export class SignInError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export interface Page {
  title: string;
  paragraphs: string[];
  /** Asks for consent, and posts to this address. */
  consentUrl?: string;
}

const escaped = (text: string) => text.replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);

export function sendPage(reply: FastifyReply, status: number, { title, paragraphs, consentUrl }: Page): void {
  const form =
    consentUrl && `<form method="post" action="${escaped(consentUrl)}"><button>Continue</button></form>`;
  reply
    .code(status)
    .header('content-type', 'text/html; charset=utf-8')
    .header(
      'content-security-policy',
      "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'",
    )
    .send(
      `<!doctype html><html lang="en"><meta name="viewport" content="width=device-width"><title>Callward</title>
<style>:root{color-scheme:light dark}body{font:1rem/1.5 system-ui;max-width:36rem;margin:4rem auto;padding:1rem}button{font:inherit}</style>
<main><h1>${escaped(title)}</h1>${paragraphs.map((text) => `<p>${escaped(text)}</p>`).join('')}${form ?? ''}</main></html>`,
    );
}
