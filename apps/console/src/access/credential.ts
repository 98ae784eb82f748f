const KEY = 'callward.token';

/** Kept for this tab alone, and never in a cookie, so no other site can make the browser send it. */
export const credential = {
  get: () => sessionStorage.getItem(KEY),
  set: (token: string) => sessionStorage.setItem(KEY, token),
  /** Loading the page afresh also drops all that was read with it. */
  forget() {
    sessionStorage.removeItem(KEY);
    location.reload();
  },
};
