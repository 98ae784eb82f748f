/** An `AbortSignal` for one listener. Every call has one, and a real signal costs microseconds to make. */
export class Cancellation {
  cancelled = false;
  onCancel: (() => void) | undefined;

  cancel(): void {
    if (this.cancelled) return;
    this.cancelled = true;
    this.onCancel?.();
  }
}
