"""The objects that every cluster has, and the metadata that an API server would add."""
import copy
import uuid
from collections import Counter
from datetime import timedelta

from vocabulary import (DAY, DOMAINS, ENVIRONMENT, KCM, KINDS, LAST_APPLIED, MANAGERS, STATUS_WRITER, compact,
                        digest, field_set, plural, present)


class Cluster:
    """Renders one cluster's objects; owners always come before what they own."""

    def __init__(self, plan, name, now):
        self.plan, self.name, self.now = plan, name, now
        self.items, self.nodes, self.serial = [], [], Counter()
        self.prod = ENVIRONMENT[name] == "prod"
        self.add_crds()
        for namespace in DOMAINS + ["kube-system", "monitoring", "argocd", "flux-system"]:
            self.add("Namespace", None, namespace, spec={"finalizers": ["kubernetes"]}, status={"phase": "Active"},
                     labels={"kubernetes.io/metadata.name": namespace, "environment": ENVIRONMENT[name]})
            self.add("ServiceAccount", namespace, "default")
        for i in range(max(3, len(plan.services) // (10 if self.prod else 25))):
            self.add_node(i)
        self.add("NetworkPolicy", plan.default_deny, "default-deny", spec={"podSelector": {}, "policyTypes": ["Ingress"]})
        # Without it the namespace's Ingresses are cut off, a fault that the plan does not hold.
        self.add("NetworkPolicy", plan.default_deny, "allow-http", spec={"podSelector": {}, "policyTypes": ["Ingress"], "ingress": [
            {"from": [{"namespaceSelector": {"matchLabels": {"environment": ENVIRONMENT[name]}}}], "ports": [{"port": 8080, "protocol": "TCP"}]}]})

    def ago(self, minutes):
        return (self.now - timedelta(minutes=minutes)).strftime("%Y-%m-%dT%H:%M:%SZ")

    def uid(self, *parts):
        return str(uuid.UUID(digest(self.plan.seed, self.name, *parts)[:32], version=4))

    def next_ip(self, prefix):
        self.serial[prefix] += 1
        return f"{prefix}.{1 + self.serial[prefix] // 250}.{1 + self.serial[prefix] % 250}"

    def condition(self, type_, ok, reason=None, message=None, age=3 * DAY, **more):
        return present(type=type_, status=str(ok), reason=reason, message=message, lastTransitionTime=self.ago(age), **more)

    def add(self, kind, namespace, name, *, labels=None, annotations=None, owner=None, manager=KCM,
            age=90 * DAY, status=None, **body):
        api = KINDS[kind]
        meta = present(name=name, namespace=namespace, labels=labels, annotations=annotations)
        obj = copy.deepcopy({"apiVersion": api, "kind": kind, "metadata": meta, **body})
        if manager in (MANAGERS["argocd"], MANAGERS["kubectl"]):
            applied = compact(obj) + "\n"
            obj["metadata"].setdefault("annotations", {})[LAST_APPLIED] = applied
        meta = obj["metadata"]
        if owner:
            meta["ownerReferences"] = [{"apiVersion": owner["apiVersion"], "kind": owner["kind"], "controller": True,
                                        "blockOwnerDeletion": True, **{k: owner["metadata"][k] for k in ("name", "uid")}}]
        entry = {"apiVersion": api, "fieldsType": "FieldsV1", "operation": "Update", "time": self.ago(age)}
        owned = {"metadata": present(labels=labels, annotations=meta.get("annotations")), **body}
        meta.update(uid=self.uid(kind, namespace, name), resourceVersion=str(1000 + len(self.items)),
                    creationTimestamp=self.ago(age), managedFields=[{**entry, "manager": manager, "fieldsV1": field_set(owned)}])
        if "spec" in body and kind not in ("Namespace", "Node", "Service", "PersistentVolumeClaim"):
            meta["generation"] = 1
        if status is not None:
            obj["status"] = status
            meta["managedFields"].append({**entry, "manager": STATUS_WRITER.get(kind, KCM), "subresource": "status",
                                          "fieldsV1": field_set({"status": status})})
        self.items.append(obj)
        return obj

    def event(self, about, type_, reason, message, source="kubelet", count=1):
        meta = about["metadata"]
        self.add("Event", meta["namespace"], f"{meta['name']}.{digest(meta['uid'], message)[:16]}", manager=source, age=45,
                 involvedObject={"apiVersion": about["apiVersion"], "kind": about["kind"],
                                 **{k: meta[k] for k in ("namespace", "name", "uid")}},
                 type=type_, reason=reason, message=message, count=count, source={"component": source},
                 firstTimestamp=self.ago(45), lastTimestamp=self.ago(2 if count > 1 else 45), eventTime=None,
                 reportingComponent=source, reportingInstance="")

    def add_crds(self):
        """Schemaless stand-ins with the printer columns that `kubectl get` shows for the real ones."""
        def column(name, path, **more):
            return {"name": name, "type": "string", "jsonPath": path, **more}

        ready = '.status.conditions[?(@.type=="Ready")]'
        flux = [column("Age", ".metadata.creationTimestamp", type="date"),
                column("Ready", ready + ".status"), column("Status", ready + ".message")]
        argo = [column("Sync Status", ".status.sync.status"), column("Health Status", ".status.health.status"),
                column("Revision", ".status.sync.revision", priority=10), column("Project", ".spec.project", priority=10)]
        for kind, columns in (("Application", argo), ("Kustomization", flux), ("HelmRelease", flux)):
            group, version = KINDS[kind].split("/")
            self.add("CustomResourceDefinition", None, f"{plural(kind)}.{group}", manager="kubectl-create", spec={
                "group": group, "scope": "Namespaced",
                "names": {"kind": kind, "listKind": kind + "List", "plural": plural(kind), "singular": kind.lower()},
                "versions": [{"name": version, "served": True, "storage": True, "additionalPrinterColumns": columns,
                              "subresources": {} if kind == "Application" else {"status": {}},
                              "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}}]})

    def add_node(self, i):
        name = f"{self.name}-node-{i + 1}"
        self.nodes.append(name)
        pressure = [("MemoryPressure", "SufficientMemory"), ("DiskPressure", "NoDiskPressure"), ("PIDPressure", "SufficientPID")]
        self.add("Node", None, name, manager="kubelet", spec={}, labels={
            "kubernetes.io/hostname": name, "kubernetes.io/os": "linux", "kubernetes.io/arch": "amd64",
            "topology.kubernetes.io/zone": f"{self.name}{'abc'[i % 3]}"}, status={
            "capacity": {"cpu": "16", "memory": "64Gi", "pods": "110"},
            "allocatable": {"cpu": "15800m", "memory": "61Gi", "pods": "110"},
            # No InternalIP: the API server then has nowhere to dial for logs or exec.
            "addresses": [{"type": "Hostname", "address": name}],
            "conditions": [self.condition(t, False, "KubeletHas" + r) for t, r in pressure]
            + [self.condition("Ready", True, "KubeletReady", "kubelet is posting ready status")],
            "nodeInfo": {"kubeletVersion": "v1.34.3", "containerRuntimeVersion": "containerd://2.1.4", "architecture": "amd64",
                         "operatingSystem": "linux", "osImage": "Debian GNU/Linux 12", "kernelVersion": "6.1.0"}})
