// Visa, Mastercard, Mir, American Express, Diners, JCB, Discover, UnionPay and Maestro, at the lengths they issue.
const CARD_NUMBER = /^(?:4\d{12}|3\d{13,14}|(?:2[2-7]|[3-6]\d)\d{14}|[46]\d{18})$/;
const CARD_LAYOUT = /^(?:\d+|\d{4}(?:[ -]\d{3,6})+(?:[ -]\d)?)$/;

export function isCardNumber(text: string): boolean {
  const digits = text.replace(/[ -]/g, '');
  if (!CARD_NUMBER.test(digits) || !CARD_LAYOUT.test(text)) return false;
  let sum = 0;
  for (let place = 0; place < digits.length; place++) {
    const term = Number(digits[digits.length - 1 - place]) * (1 + (place % 2));
    sum += term > 9 ? term - 9 : term;
  }
  return sum % 10 === 0;
}

const IBAN_LAYOUT = /^[A-Z]{2}\d{2}(?:[A-Z\d]{11,30}|(?: [A-Z\d]{4}){2,7} [A-Z\d]{1,4})$/;

export function isIban(text: string): boolean {
  if (!IBAN_LAYOUT.test(text)) return false;
  const compact = text.replaceAll(' ', '');
  let remainder = 0;
  for (const char of compact.slice(4) + compact.slice(0, 4)) {
    const value = parseInt(char, 36);
    remainder = (remainder * (value > 9 ? 100 : 10) + value) % 97;
  }
  return compact.length >= 15 && remainder === 1;
}
