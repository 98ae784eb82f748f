import type { Template } from '#config';
import type { Secrets } from './secrets.ts';

/** Expands the value of a header, variable or option called `name`. */
export type Expand = (name: string, template: Template) => string;

// Files are read again after a short time, since a file watcher would miss a mounted secret being swapped.
const FILES_FRESH_MS = 10;

/** Something built from a connector's templates, kept current as the files that they name change. */
export class Credentials<T> {
  private value: T | undefined;
  private staleAt = 0;

  constructor(
    private readonly secrets: Secrets,
    private readonly build: (expand: Expand) => T,
  ) {}

  /** Throws a `TemplateError` if a file cannot be read: an old credential is never used in its place. */
  current(): T {
    if (this.value !== undefined && performance.now() < this.staleAt) return this.value;
    let readsFiles = false;
    this.value = this.build((name, template) => {
      readsFiles ||= template.readsFiles;
      return this.secrets.expand(name, template);
    });
    this.staleAt = readsFiles ? performance.now() + FILES_FRESH_MS : Infinity;
    return this.value;
  }
}
