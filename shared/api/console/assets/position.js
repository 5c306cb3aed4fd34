// How a page was left: what was unfolded, scrolled, typed and in focus. Back and a refresh both bring that back.

/** @typedef {{unfolded: Set<string>, scrollY: number, scrolls: number[][]}} Position */

/** @type {Map<number, Position>} by the id in each entry of the history */
const positions = new Map();

/** The position of the history's current entry. */
export function currentPosition() {
  if (!history.state?.entry) history.replaceState({ entry: Math.random() }, "");
  const position = positions.get(history.state.entry) ?? { unfolded: new Set(), scrollY: 0, scrolls: [] };
  positions.set(history.state.entry, position);
  return position;
}

/** @param {Element} page */
function scrollers(page) {
  return [...page.querySelectorAll(".scrolls, .grid")];
}

/**
 * @param {Element} page
 * @param {Position} position
 */
export function saveScroll(page, position) {
  position.scrollY = scrollY;
  position.scrolls = scrollers(page).map((element) => [element.scrollLeft, element.scrollTop]);
}

/**
 * @param {Element} page
 * @param {Position} position
 */
export function restoreScroll(page, position) {
  scrollers(page).forEach((element, i) => position.scrolls[i] && element.scrollTo(position.scrolls[i][0], position.scrolls[i][1]));
  scrollTo(0, position.scrollY);
}

/**
 * Puts a newer drawing of a page, or of a part, in the place of the one that the person is using.
 * @param {Element} holder
 * @param {Element} newer
 */
export function redraw(holder, newer) {
  const controls = () => {
    /** @type {Map<string, number>} */
    const seen = new Map();
    return new Map([...holder.querySelectorAll("a, button, input, select, summary, [tabindex='0']")].map((control) => {
      const name = control.tagName + (control.getAttribute("href") ?? control.ariaLabel ?? control.textContent);
      seen.set(name, (seen.get(name) ?? 0) + 1);
      return [name + seen.get(name), control];
    }));
  };
  const [before, focused] = [controls(), document.activeElement];
  const position = { ...currentPosition() };
  saveScroll(holder, position);
  holder.replaceChildren(...newer.childNodes);
  for (const [name, control] of controls()) {
    const old = before.get(name);
    if (old instanceof HTMLInputElement && control instanceof HTMLInputElement) control.value = old.value;
    if (old === focused && control instanceof HTMLElement) control.focus({ preventScroll: true });
  }
  restoreScroll(holder, position);
}

/**
 * Waits until no part of an element is loading.
 * @param {Element} element
 * @returns {Promise<void>}
 */
export function settled(element) {
  return new Promise((resolve) => {
    const check = () => {
      if (element.querySelector("[aria-busy=true]")) return;
      observer.disconnect();
      resolve();
    };
    const observer = new MutationObserver(check);
    observer.observe(element, { subtree: true, childList: true, attributeFilter: ["aria-busy"] });
    check();
  });
}
