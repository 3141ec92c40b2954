/** What acts when it is clicked, as opposed to text, which a double click selects, and checkboxes, which toggle. */
const ACTIONS = "button, a, [role=switch]";

let firstClicked: Element | null = null;
let isMouseDown = false;

const controlAt = ({ target }: Event): Element | null =>
  target instanceof Element ? (target.closest(`${ACTIONS}, label`) ?? target) : null;

/** The later half of a double click is stray if it would act again, or lands on something that has just appeared. */
function isStray(event: MouseEvent): boolean {
  if (event.detail <= 1) return false;
  const control = controlAt(event);
  return control !== firstClicked || Boolean(control?.matches(`:is(${ACTIONS}):not([data-repeatable])`));
}

function ignore(event: Event): void {
  event.preventDefault();
  event.stopPropagation();
}

/**
 * Makes a double click, or Enter held down, act once anywhere on the page. A button that people press several times in
 * a row, such as "Next page", opts out with `data-repeatable`.
 */
export function guardAgainstDoubleClicks(): void {
  const capture = { capture: true };
  addEventListener(
    "mousedown",
    (event) => {
      isMouseDown = true;
      if (event.detail === 1) firstClicked = controlAt(event);
      else if (isStray(event)) ignore(event);
    },
    capture,
  );
  addEventListener("click", (event) => isStray(event) && ignore(event), capture);
  for (const type of ["mouseup", "keydown"]) addEventListener(type, () => (isMouseDown = false), capture);
  addEventListener(
    "keydown",
    (event) => {
      const presses = controlAt(event)?.matches(`:is(${ACTIONS}, input):not([data-repeatable])`);
      if (event.repeat && event.key === "Enter" && presses) ignore(event);
    },
    capture,
  );
}

/**
 * Runs `change` now, or after the click that is under way. A field loses the focus when the mouse goes down, so a
 * message that appeared at once would push the button away before the mouse came up.
 */
export function afterClick(change: () => void): void {
  if (isMouseDown) addEventListener("mouseup", () => setTimeout(change), { once: true });
  else change();
}
