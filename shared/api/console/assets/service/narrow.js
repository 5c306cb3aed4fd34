// Finds the instances that a service's address means: those of its pod, or of its owner.

import { h } from "../dom.js";
import { counted } from "../format.js";
import { lookUp } from "../object/lookup.js";
import { whereOf } from "../place.js";
import { linkToThing, linkToThisPage, Redirect } from "../routes.js";
import { worstFirst } from "../widgets.js";

/** @import { Api } from "../api.js" */
/** @import { Place } from "../place.js" */
/** @import { Visit } from "../shell.js" */
/** @typedef {{cluster: string, namespace: string, owner: string | null, status: string}} Located */

/**
 * @param {Api} api
 * @param {string} id
 * @param {Place} place
 */
async function instancesOf(api, id, place) {
  /** @type {Located[]} */
  const instances = await api.all({ from: "resource", where: { id, ...whereOf(place) }, aggregate: { group_by: ["cluster", "namespace", "owner", "status"] } });
  return instances.sort((a, b) => worstFirst.indexOf(a.status) - worstFirst.indexOf(b.status));
}

/**
 * Moves to the pod's cluster. If its name does not tell which that is, it returns a notice to choose from.
 * @param {Visit} visit
 * @param {Bundle} bundle
 * @param {NonNullable<Bundle["pod"]>} pod
 */
async function followPod({ api, place }, { id }, pod) {
  if (place.cluster && place.namespace) return null;
  // A pod that is gone is still named after its ReplicaSet.
  const replicaSet = pod.name.replace(/-[a-z0-9]{5}$/, "");
  /** @type {Pick<Bundle, "pod"> | null} */
  const byHash = pod.cluster || replicaSet === pod.name ? { pod } : await api.fetch({ root: "resource", id: replicaSet, detail: "health", ...whereOf(place) }).catch(() => null);
  const instances = byHash?.pod?.cluster ? [byHash.pod] : await instancesOf(api, id, place);
  if (instances.length === 1) throw new Redirect(linkToThisPage({ cluster: instances[0].cluster, namespace: instances[0].namespace }));
  const clusters = new Set(instances.map((one) => one.cluster)).size;
  const choices = instances.map(({ cluster, namespace }) => h("a", { href: linkToThing({ root: "resource", id: pod.name, cluster, namespace }) }, `${cluster} / ${namespace}`));
  return h("div", { class: "notice warn" },
    `A pod named ${pod.name} could be in ${clusters > 1 ? counted(clusters, "cluster") : counted(instances.length, "namespace")}, and this page is about them all. Choose one:`,
    h("p", { class: "controls" }, choices));
}

/**
 * A fetch cannot ask by owner. Where two teams use one name, this moves to a place that has only the owner's instances.
 * @param {Visit} visit
 * @param {Bundle} bundle
 */
async function followOwner({ api, place }, { id }) {
  const instances = await instancesOf(api, id, place);
  const [own, others] = [instances.filter((one) => one.owner === place.owner), instances.filter((one) => one.owner !== place.owner)];
  if (others.length === 0) return null;
  if (own.length === 0 || (place.cluster && place.namespace)) return h("p", { class: "notice warn" }, `This is not only ${place.owner}'s.`);
  const [{ cluster, namespace }] = own;
  const namespaceTells = own.every((one) => one.namespace === namespace) && !others.some((one) => one.namespace === namespace);
  throw new Redirect(linkToThisPage(namespaceTells ? { namespace } : { cluster, namespace }));
}

/** @param {Visit} visit */
export async function readService(visit) {
  /** @type {Bundle} */
  const bundle = await lookUp(visit.api, { root: "resource", id: visit.id, detail: "health", ...whereOf(visit.place) });
  const doubt = bundle.pod ? await followPod(visit, bundle, bundle.pod) : visit.place.owner && (await followOwner(visit, bundle));
  return { bundle, doubt };
}
