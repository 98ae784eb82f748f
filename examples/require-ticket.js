// Middleware: a write must name a ticket, and the audit trail notes which.
// In callward.yaml:  middleware: [./require-ticket.js]

/** @type {import('callward/middleware').Middleware} */
export default function requireTicket(call, next) {
  if (call.tool !== 'fs.write_file') return next();
  const ticket = /\bOPS-\d+\b/.exec(typeof call.args.content === 'string' ? call.args.content : '')?.[0];
  if (!ticket) return call.refuse('Name the ticket for this change in the content, as OPS-123.');
  call.annotate('ticket', ticket);
  return next();
}
