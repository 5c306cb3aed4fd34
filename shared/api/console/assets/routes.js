// A page's whole state is in the address's fragment, so that a link shows a colleague the same thing.

/** @typedef {{page: string, id: string, parameters: URLSearchParams}} Route */
/** @typedef {Record<string, string | undefined>} Given */

/** @returns {Route} */
export function currentRoute() {
  const [, page, id, search] = /^#?\/?([^/?]*)\/?([^?]*)\??(.*)$/s.exec(location.hash) ?? [];
  // Unlike decodeURIComponent, this reads a link that was cut short within an escape.
  const decoded = new URLSearchParams("id=" + id.replace(/[+&]/g, encodeURIComponent)).get("id") ?? "";
  return { page, id: decoded, parameters: new URLSearchParams(search) };
}

/**
 * @param {string} path
 * @param {Given} parameters
 */
export function linkTo(path, parameters = {}) {
  const search = searchOf(parameters);
  return "#/" + path.split("/").map(encodeURIComponent).join("/") + (search && "?" + search);
}

/** @param {Given} parameters of which the empty are left out */
export function searchOf(parameters) {
  return new URLSearchParams(Object.entries(parameters).flatMap(([name, value]) => (value ? [[name, value]] : []))).toString();
}

/**
 * The page that shows what a fetch would return.
 * @param {Address} address
 */
export function linkToThing({ root, id, detail, cluster, namespace, environment }) {
  const place = { cluster, namespace, environment };
  if (root === "resource" && (!detail || detail === "health")) return linkTo("service/" + id, place);
  if (root === "proposal") return linkTo("proposals/" + id);
  return linkTo(`fetch/${root}/${id}`, { detail, ...place });
}

/** @param {JsonObject} request */
export function linkToQuery(request) {
  return linkTo("query", { q: JSON.stringify(request) });
}
