import { askControl, type Control } from '../operator/api.ts';

/** The code is in the fragment, which a browser sends to no server and so to no log. */
export async function signInLink(control: Control): Promise<string> {
  const { code } = await askControl<{ code: string }>(control, '/sign-in', 'POST');
  return `${control.controlUrl.replace(/\/$/, '')}/#code=${code}`;
}
