// Keeps a slip of the hand from doing a second thing.

const CONTROLS = "button, a, label, summary, tr";

let first: Element | null = null;

// The first click of a double click can change the page, so that the second falls on something
// else: the next row's button, or the one that closes a new secret.
function dropStrayClick(event: MouseEvent): void {
  const control = event.target instanceof Element ? event.target.closest(CONTROLS) : null;
  if (event.detail === 1) first = control;
  if (event.detail < 2 || !control) return;
  if (control === first && !control.matches("[data-once]")) return;
  event.preventDefault();
  event.stopPropagation();
}

// A held Enter would press whichever button gets the focus next.
function dropHeldEnter(event: KeyboardEvent): void {
  const typing = event.target instanceof HTMLTextAreaElement;
  if (event.repeat && event.key === "Enter" && !typing) event.preventDefault();
}

/** From now on, a double click presses a button that has `data-once` only once. */
export function guardAgainstSlips(): void {
  addEventListener("click", dropStrayClick, { capture: true });
  addEventListener("keydown", dropHeldEnter, { capture: true });
}
