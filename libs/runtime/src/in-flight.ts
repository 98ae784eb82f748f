/**
 * Requests that await an answer, by number. A plain `Map` would do, but V8 keeps what was deleted from a busy one
 * alive until a full collection, which made each call's buffers outlive it. So each item sits in a box to empty.
 */
export class InFlight<Item> {
  readonly #boxes = new Map<number, { item?: Item }>();

  get size(): number {
    return this.#boxes.size;
  }

  set(id: number, item: Item): void {
    this.#boxes.set(id, { item });
  }

  get(id: number): Item | undefined {
    return this.#boxes.get(id)?.item;
  }

  delete(id: number): void {
    const box = this.#boxes.get(id);
    if (box) box.item = undefined;
    this.#boxes.delete(id);
  }

  *[Symbol.iterator](): Generator<[number, Item]> {
    for (const [id, { item }] of this.#boxes) if (item !== undefined) yield [id, item];
  }
}
