"""The objects of one service, as its controllers would leave them."""
import copy
import gzip
import json

from vocabulary import (DAY, DEGRADING, DOMAINS, ENVIRONMENT, INJECTION, KINDS, LAST_APPLIED, MANAGERS, NAME, b64,
                        compact, digest, present, suffix)


class Installation:
    """One service in one cluster."""

    def __init__(self, cluster, svc):
        self.c, self.plan, self.svc = cluster, cluster.plan, svc
        self.name, self.ns, self.plants = svc.name, svc.namespace, cluster.plan.at(cluster.name, svc)
        self.fault = min(self.plants & DEGRADING, default=None)
        self.replicas = 0 if "scaled_to_zero" in self.plants else svc.replicas if cluster.prod else 1
        self.labels = {NAME: svc.name, "team": svc.namespace if svc.namespace in DOMAINS else "platform"}
        self.selector = {"matchLabels": {NAME: svc.name}}
        self.recent = self.fault or int(digest(cluster.name, svc.name), 16) % 12 == 0
        self.age = 45 if self.recent else 3 * DAY
        self.declared = []

    def render(self):
        self.add_config()
        {"Deployment": self.add_deployment, "StatefulSet": self.add_statefulset,
         "DaemonSet": self.add_daemonset, "CronJob": self.add_cronjob}[self.svc.kind]()
        if self.svc.kind in ("Deployment", "StatefulSet"):
            self.add_serving()
        self.add_policy()
        if self.svc.manager == "argocd":
            self.add_argo()
        if self.svc.manager in ("kustomization", "helmrelease"):
            self.add_flux()
        if self.svc.manager in ("helm", "helmrelease"):
            self.add_helm_history()

    def secret(self, plant, site, otherwise):
        return self.plan.canaries[site] if plant in self.plants else otherwise

    def declare(self, kind, name=None, annotations=None, **fields):
        """Add an object that the service's deployment tool owns, marked as that tool marks it."""
        name, tool, labels, notes = name or self.name, self.svc.manager, dict(self.labels), dict(annotations or {})
        if tool == "argocd":
            notes["argocd.argoproj.io/tracking-id"] = f"{self.name}:{KINDS[kind].rpartition('/')[0]}/{kind}:{self.ns}/{name}"
        if tool in ("helm", "helmrelease"):
            labels |= {"app.kubernetes.io/managed-by": "Helm", "app.kubernetes.io/instance": self.name}
            notes |= {"meta.helm.sh/release-name": self.name, "meta.helm.sh/release-namespace": self.ns}
        if tool == "helmrelease":
            labels |= {"helm.toolkit.fluxcd.io/name": self.name, "helm.toolkit.fluxcd.io/namespace": self.ns}
        if tool == "kustomization":
            labels |= {"kustomize.toolkit.fluxcd.io/name": self.name, "kustomize.toolkit.fluxcd.io/namespace": "flux-system"}
        self.declared.append(self.c.add(kind, self.ns, name, labels=labels, annotations=notes, manager=MANAGERS[tool], **fields))
        return self.declared[-1]

    def add_config(self):
        self.declare("ServiceAccount")
        self.declare("RoleBinding", roleRef={"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "view"},
                     subjects=[{"kind": "ServiceAccount", "name": self.name, "namespace": self.ns}])
        self.declare("ConfigMap", self.name + "-config", data={"LOG_LEVEL": "info" if self.c.prod else "debug", "TIMEOUT": "5s"})
        secret = self.declare("Secret", self.name + "-credentials", type="Opaque",
                              data={"api-key": b64(self.secret("secret_canaries", "secret-data", suffix(24, self.name)))})
        if "secret_canaries" in self.plants:  # applied with stringData, and rotated since
            notes = secret["metadata"]["annotations"]
            applied = {k: v for k, v in json.loads(notes[LAST_APPLIED]).items() if k != "data"}
            notes[LAST_APPLIED] = compact({**applied, "stringData": {"api-key": self.plan.canaries["secret-last-applied"]}}) + "\n"

    def template(self, previous=0, **labels):
        """The pod template; previous=1 is the one before the current, and so on."""
        fault = None if previous else self.fault
        containers = []
        for i, (name, image) in enumerate(self.plan.images(self.c.name, self.svc).items()):
            containers.append({
                "name": name, "image": image.removesuffix("-hotfx") if previous else image, "imagePullPolicy": "IfNotPresent",
                "ports": [{"name": ("http", "proxy")[i], "containerPort": 8080 + i, "protocol": "TCP"}],
                "resources": {"requests": {"cpu": "100m", "memory": "64Mi"}, "limits": {"memory": ("512Mi", "96Mi")[i]}},
                "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File"})
        app = containers[0]
        app["args"] = ["--listen=:8080"]
        app["env"] = [{"name": "CONFIG_REVISION", "value": str(7 - previous)},
                      {"name": "API_KEY", "valueFrom": {"secretKeyRef": {"name": self.name + "-credentials", "key": "api-key"}}}]
        app["envFrom"] = [{"configMapRef": {"name": self.name + ("-flags" if fault == "missing_configmap" else "-config")}}]
        if self.svc.kind != "CronJob":
            app["readinessProbe"] = {"httpGet": {"path": "/readyz", "port": "http", "scheme": "HTTP"}, "periodSeconds": 10,
                                     "timeoutSeconds": 1, "successThreshold": 1, "failureThreshold": 3}
        if self.svc.kind == "StatefulSet":
            app["volumeMounts"] = [{"name": "data", "mountPath": "/data"}]
        if fault == "oom_crashloop":
            app["resources"]["limits"]["memory"] = "128Mi"
        if fault == "unschedulable":
            app["resources"]["requests"]["cpu"] = "12"
        if "pod_canaries" in self.plants:
            app["env"].append({"name": "DB_PASSWORD", "value": self.plan.canaries["env-literal"]})
            app["args"].append("--token=" + self.plan.canaries["container-arg"])
        return {"metadata": {"labels": self.labels | labels}, "spec": {
            "containers": containers, "serviceAccountName": self.name, "serviceAccount": self.name,
            "restartPolicy": "Never" if self.svc.kind == "CronJob" else "Always", "dnsPolicy": "ClusterFirst",
            "schedulerName": "default-scheduler", "securityContext": {}, "terminationGracePeriodSeconds": 30}}

    def container_status(self, pod, container, fault, age):
        name, image, ago = container["name"], container["image"], self.c.ago
        status = {"name": name, "image": image, "imageID": f"{image.rpartition(':')[0]}@sha256:{digest(image)}",
                  "containerID": "containerd://" + digest(pod, name), "ready": True, "started": True, "restartCount": 0,
                  "state": {"running": {"startedAt": ago(age)}}, "lastState": {}}

        def ended(reason, code, when):
            return {"terminated": {"reason": reason, "exitCode": code, "startedAt": ago(when + 1), "finishedAt": ago(when),
                                   "containerID": status["containerID"]}}

        def waiting(reason, message):
            status.update(ready=False, started=False, state={"waiting": {"reason": reason, "message": message}})

        if name != ("proxy" if fault == "oom_recovered" else "app"):
            return status
        if fault in ("oom_crashloop", "crashloop"):
            waiting("CrashLoopBackOff", f"back-off 5m0s restarting failed container={name} pod={pod}_{self.ns}")
            status.update(restartCount=12, lastState=ended("OOMKilled", 137, 3) if fault == "oom_crashloop" else ended("Error", 1, 3))
        elif fault == "oom_recovered":
            status.update(restartCount=1, lastState=ended("OOMKilled", 137, 30), state={"running": {"startedAt": ago(30)}})
        elif fault in ("image_pull", "missing_configmap"):
            waiting(*(("ImagePullBackOff", f'Back-off pulling image "{image}"') if fault == "image_pull"
                      else ("CreateContainerConfigError", f'configmap "{self.name}-flags" not found')))
            status["imageID"] = ""
            del status["containerID"]
        elif fault == "deadline":
            status["ready"] = False
        elif fault in ("job_done", "job_failed"):
            status.update(ready=False, started=False,
                          state=ended("Completed", 0, age - 1) if fault == "job_done" else ended("Error", 2, age - 1))
        return status

    def add_pod(self, owner, name, template, fault=None, node=None, age=None, labels=None):
        c, spec, age = self.c, copy.deepcopy(template["spec"]), age or self.age
        token = "kube-api-access-" + suffix(5, name)
        spec.update(enableServiceLinks=True, priority=0, preemptionPolicy="PreemptLowerPriority", tolerations=[
            {"key": "node.kubernetes.io/" + k, "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}
            for k in ("not-ready", "unreachable")], volumes=[{"name": token, "projected": {"defaultMode": 420, "sources": [
                {"serviceAccountToken": {"expirationSeconds": 3607, "path": "token"}},
                {"configMap": {"name": "kube-root-ca.crt", "items": [{"key": "ca.crt", "path": "ca.crt"}]}}]}}])
        if self.svc.kind == "StatefulSet":
            spec["volumes"].append({"name": "data", "persistentVolumeClaim": {"claimName": "data-" + name}})
        for container in spec["containers"]:
            container.setdefault("volumeMounts", []).append(
                {"name": token, "readOnly": True, "mountPath": "/var/run/secrets/kubernetes.io/serviceaccount"})
        if fault == "unschedulable":
            why = f"0/{len(c.nodes)} nodes are available: {len(c.nodes)} Insufficient cpu."
            status = {"phase": "Pending", "conditions": [c.condition("PodScheduled", False, "Unschedulable", why, age)]}
            events = [("Warning", "FailedScheduling", why, "default-scheduler", 9)]
        else:
            spec["nodeName"] = node or c.nodes[int(digest(name), 16) % len(c.nodes)]
            states = [self.container_status(name, k, fault, age) for k in spec["containers"]]
            phase = {"image_pull": "Pending", "missing_configmap": "Pending", "job_done": "Succeeded", "job_failed": "Failed"}
            ready, ip = all(s["ready"] for s in states), c.next_ip("10.244")
            why = ((None, None) if ready else ("PodCompleted", None) if fault == "job_done"
                   else ("ContainersNotReady", "containers with unready status: [app]"))
            status = {"phase": phase.get(fault, "Running"), "podIP": ip, "podIPs": [{"ip": ip}], "startTime": c.ago(age),
                      "containerStatuses": states,
                      "conditions": [c.condition(t, True, age=age) for t in ("PodReadyToStartContainers", "Initialized", "PodScheduled")]
                      + [c.condition(t, ready, *why, age) for t in ("Ready", "ContainersReady")]}
            events = self.pod_events(name, spec, fault) if age <= 60 else []
        pod = c.add("Pod", self.ns, name, labels=template["metadata"]["labels"] | (labels or {}), owner=owner, age=age,
                    spec=spec, status={**status, "qosClass": "Burstable"})
        for event in events:
            c.event(pod, *event)
        return pod

    def pod_events(self, pod, spec, fault):
        image = spec["containers"][0]["image"]
        events = [("Normal", "Scheduled", f"Successfully assigned {self.ns}/{pod} to {spec['nodeName']}", "default-scheduler")]
        if fault not in ("image_pull", "missing_configmap"):
            events += [("Normal", "Pulled", f'Container image "{image}" already present on machine'),
                       ("Normal", "Created", "Created container: app"), ("Normal", "Started", "Started container app")]
        # As in a real cluster, no pod event names the OOM kill; only lastState does.
        backoff = ("BackOff", f"Back-off restarting failed container app in pod {pod}_{self.ns}")
        warning = {"oom_crashloop": backoff, "crashloop": backoff,
                   "image_pull": ("Failed", f'Failed to pull image "{image}": not found'),
                   "missing_configmap": ("Failed", f'Error: configmap "{self.name}-flags" not found'),
                   "deadline": ("Unhealthy", "Readiness probe failed: HTTP probe failed with statuscode: 503")}.get(fault)
        return events + ([("Warning", *warning, "kubelet", 57)] if warning else [])

    def add_deployment(self):
        c, want, fault = self.c, self.replicas, self.fault
        # A stuck rollout keeps its old pods, so the deployment still reads as N/N ready.
        stuck = fault in ("deadline", "image_pull")
        new, old = (1, want) if stuck else (want, 0)
        ready = old if fault else want
        hashes = [suffix(10, compact(self.template(previous))) for previous in range(3)]
        current, stamp = f'ReplicaSet "{self.name}-{hashes[0]}"', {"age": self.age, "lastUpdateTime": c.ago(self.age)}
        available = ((True, "MinimumReplicasAvailable", "Deployment has minimum availability.") if ready == want
                     else (False, "MinimumReplicasUnavailable", "Deployment does not have minimum availability."))
        progressing = ((False, "ProgressDeadlineExceeded", current + " has timed out progressing.")
                       if stuck or fault == "missing_configmap"
                       else (True, "NewReplicaSetAvailable", current + " has successfully progressed."))
        deployment = self.declare("Deployment", spec={
            "replicas": want, "selector": self.selector, "template": self.template(), "revisionHistoryLimit": 2,
            "progressDeadlineSeconds": 600,
            "strategy": {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": "25%", "maxUnavailable": 0}}}, status=present(
            observedGeneration=1, replicas=new + old, updatedReplicas=new, readyReplicas=ready, availableReplicas=ready,
            unavailableReplicas=new + old - ready,
            conditions=[c.condition("Available", *available, **stamp), c.condition("Progressing", *progressing, **stamp)]))
        deployment["metadata"].setdefault("annotations", {})["deployment.kubernetes.io/revision"] = "7"
        for previous, count in enumerate((new, old, 0)):
            name, hashed = f"{self.name}-{hashes[previous]}", {"pod-template-hash": hashes[previous]}
            template, age = self.template(previous, **hashed), self.age + previous * 5 * DAY
            up = 0 if fault and not previous else count
            replicaset = c.add(
                "ReplicaSet", self.ns, name, labels=self.labels | hashed, owner=deployment, age=age,
                annotations={"deployment.kubernetes.io/revision": str(7 - previous)},
                spec={"replicas": count, "selector": {"matchLabels": {NAME: self.name} | hashed}, "template": template},
                status={"replicas": count, **present(observedGeneration=1, fullyLabeledReplicas=count, readyReplicas=up, availableReplicas=up)})
            for i in range(count):
                state = "oom_recovered" if "oom_recovered" in self.plants and i == 0 else None if previous else fault
                pod = self.add_pod(replicaset, f"{name}-{suffix(5, c.name, name, i)}", template, state, age=age)
                if "injection" in self.plants and i == 0:
                    c.event(pod, "Warning", "Unhealthy", "Readiness probe failed: " + INJECTION, count=3)
        if self.recent and new:
            c.event(deployment, "Normal", "ScalingReplicaSet",
                    f"Scaled up replica set {self.name}-{hashes[0]} from 0 to {new}", "deployment-controller")
        if want and self.name.endswith(("api", "checkout")):
            self.declare("HorizontalPodAutoscaler", spec={
                "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": self.name},
                "minReplicas": want, "maxReplicas": want * 4, "metrics": [{"type": "Resource", "resource": {
                    "name": "cpu", "target": {"type": "Utilization", "averageUtilization": 70}}}]},
                status={"currentReplicas": want, "desiredReplicas": want, "conditions": [c.condition("AbleToScale", True, "ReadyForNewScale")]})
        if c.prod and want > 2:
            allowed = max(0, ready - want + 1)
            self.declare("PodDisruptionBudget", spec={"maxUnavailable": 1, "selector": self.selector}, status={
                "observedGeneration": 1, "currentHealthy": ready, "desiredHealthy": want - 1, "expectedPods": want, "disruptionsAllowed": allowed})

    def add_statefulset(self):
        want, revision = self.replicas, f"{self.name}-{suffix(10, self.name)}"
        ready = want - bool(self.fault)
        claim = {"accessModes": ["ReadWriteOnce"], "storageClassName": "standard", "volumeMode": "Filesystem",
                 "resources": {"requests": {"storage": "50Gi"}}}
        owner = self.declare("StatefulSet", spec={
            "replicas": want, "serviceName": self.name, "selector": self.selector, "template": self.template(),
            "podManagementPolicy": "OrderedReady", "updateStrategy": {"type": "RollingUpdate", "rollingUpdate": {"partition": 0}},
            "volumeClaimTemplates": [{"metadata": {"name": "data"}, "spec": claim}]}, status={
            "observedGeneration": 1, "replicas": want, "readyReplicas": ready, "availableReplicas": ready, "currentReplicas": want,
            "updatedReplicas": want, "currentRevision": revision, "updateRevision": revision})
        for i in range(want):
            name = f"{self.name}-{i}"
            self.c.add("PersistentVolumeClaim", self.ns, "data-" + name, labels={NAME: self.name},
                       spec={**claim, "volumeName": "pvc-" + self.c.uid(name)},
                       status={"phase": "Bound", "accessModes": ["ReadWriteOnce"], "capacity": {"storage": "50Gi"}})
            self.add_pod(owner, name, self.template(), self.fault if i >= ready else None,
                         labels={"controller-revision-hash": revision, "statefulset.kubernetes.io/pod-name": name})

    def add_daemonset(self):
        counts = ("currentNumberScheduled", "desiredNumberScheduled", "numberReady", "numberAvailable", "updatedNumberScheduled")
        owner = self.declare("DaemonSet", spec={"selector": self.selector, "template": self.template()},
                             status={"observedGeneration": 1, "numberMisscheduled": 0, **dict.fromkeys(counts, len(self.c.nodes))})
        for node in self.c.nodes:
            self.add_pod(owner, f"{self.name}-{suffix(5, self.name, node)}", self.template(), node=node)

    def add_cronjob(self):
        c, last_failed = self.c, "job_failed" in self.plants
        owner = self.declare("CronJob", spec={
            "schedule": "0 * * * *", "concurrencyPolicy": "Forbid", "suspend": False, "successfulJobsHistoryLimit": 2,
            "jobTemplate": {"spec": {"backoffLimit": 0, "template": self.template()}}},
            status={"lastScheduleTime": c.ago(20), "lastSuccessfulTime": c.ago(79 if last_failed else 19)})
        for age, failed in ((80, False), (20, last_failed)):
            name = f"{self.name}-{int(c.now.timestamp()) // 60 - age}"
            by_uid = {"batch.kubernetes.io/controller-uid": c.uid("Job", self.ns, name)}
            template = self.template(**by_uid, **{"batch.kubernetes.io/job-name": name})
            types, why = ((("FailureTarget", "Failed"), ("BackoffLimitExceeded", "Job has reached the specified backoff limit")) if failed
                          else (("SuccessCriteriaMet", "Complete"), ("CompletionsReached", "Reached expected number of succeeded pods")))
            outcome = {"failed": 1} if failed else {"succeeded": 1, "completionTime": c.ago(age - 1)}
            job = c.add("Job", self.ns, name, labels=self.labels, owner=owner, age=age,
                        spec={"backoffLimit": 0, "completions": 1, "parallelism": 1, "selector": {"matchLabels": by_uid}, "template": template},
                        status={"startTime": c.ago(age), "ready": 0, **outcome, "conditions": [c.condition(t, True, *why, age - 1) for t in types]})
            self.add_pod(job, f"{name}-{suffix(5, name)}", template, "job_failed" if failed else "job_done", age=age)

    def add_serving(self):
        ip = "None" if self.svc.kind == "StatefulSet" else self.c.next_ip("10.96")
        self.declare("Service", status={"loadBalancer": {}}, spec={
            "type": "ClusterIP", "clusterIP": ip, "clusterIPs": [ip], "selector": {NAME: self.name}, "sessionAffinity": "None",
            "ports": [{"name": "http", "port": 80, "targetPort": "http", "protocol": "TCP"}]})
        if self.name.endswith(("web", "gateway", "checkout")):
            backend = {"service": {"name": self.name, "port": {"name": "http"}}}
            self.declare("Ingress", status={"loadBalancer": {"ingress": [{"hostname": f"lb.{self.c.name}.example.com"}]}}, spec={
                "ingressClassName": "nginx", "rules": [{"host": f"{self.name}.{self.c.name}.example.com",
                                                        "http": {"paths": [{"path": "/", "pathType": "Prefix", "backend": backend}]}}]})

    def add_policy(self):
        ports = [{"port": 8080, "protocol": "TCP"}]
        ingress = {"policyTypes": ["Ingress"], "ingress": [
            {"from": [{"namespaceSelector": {"matchLabels": {"environment": ENVIRONMENT[self.c.name]}}}], "ports": ports}]}
        expression = {"matchExpressions": [{"key": NAME, "operator": "In", "values": [self.name, self.name + "-preview"]}]}
        spec = {"labels": {"podSelector": self.selector, **ingress}, "expressions": {"podSelector": expression, **ingress},
                "egress_only": {"podSelector": self.selector, "policyTypes": ["Egress"], "egress": [{"ports": ports}]},
                }.get(self.plan.policy(self.c.name, self.svc))
        if spec:
            self.declare("NetworkPolicy", self.name + "-traffic", spec=spec)

    def add_argo(self):
        c, svc, drifted = self.c, self.svc, "out_of_sync" in self.plants
        userinfo = f"deploy:{self.plan.canaries['argo-repo-userinfo']}@" if "argo_canaries" in self.plants else ""
        sources = [{"repoURL": f"https://{userinfo}git.example.com/{self.ns}/deploy.git",
                    "path": f"{self.name}/{c.name}", "targetRevision": "main"}]
        if svc.multi_source:
            sources[0]["helm"] = {"valueFiles": [f"$values/{c.name}.yaml"], "parameters": [
                {"name": "auth.clientKey", "value": self.secret("argo_canaries", "argo-helm-parameter", "unset")}]}
            sources.append({"repoURL": "https://git.example.com/platform/values.git", "targetRevision": "HEAD", "ref": "values"})

        def one_or_many(key, values):
            return {key + "s": values} if svc.multi_source else {key: values[0]}

        source, revision = one_or_many("source", sources), one_or_many("revision", self.plan.revisions(c.name, svc))
        # status.sync holds the revision compared against; history holds what was last deployed.
        deployed = one_or_many("revision", [digest(r)[:40] for r in self.plan.revisions(c.name, svc)]) if drifted else revision
        destination = {"server": "https://kubernetes.default.svc", "namespace": self.ns}
        health = ("Degraded" if self.fault in ("deadline", "image_pull", "missing_configmap")
                  else "Progressing" if self.fault else "Healthy")
        resources = [present(group=o["apiVersion"].rpartition("/")[0], version=o["apiVersion"].rpartition("/")[2], kind=o["kind"],
                             namespace=self.ns, name=o["metadata"]["name"], health=o["kind"] == svc.kind and {"status": health},
                             status="OutOfSync" if drifted and o["kind"] == svc.kind else "Synced") for o in self.declared]
        c.add("Application", "argocd", self.name, labels=self.labels, manager=MANAGERS["kubectl"], spec={
            "project": self.ns, "destination": destination, **source,
            "syncPolicy": {"automated": {"prune": True, "selfHeal": not drifted}} if svc.auto_sync else {}}, status={
            "sync": {"status": "OutOfSync" if drifted else "Synced", **revision, "comparedTo": {"destination": destination, **source}},
            "health": {"status": health}, "resources": resources, "reconciledAt": c.ago(1),
            "summary": {"images": list(self.plan.images(c.name, svc).values())},
            "history": [{"id": 6, "deployedAt": c.ago(self.age), **deployed, **source}],
            "operationState": {"phase": "Succeeded", "message": "successfully synced (all tasks run)", "operation": {"sync": deployed},
                               "startedAt": c.ago(self.age + 1), "finishedAt": c.ago(self.age), "syncResult": {**deployed, **source}}})

    def add_flux(self):
        c, common = self.c, present(interval="10m", suspend="flux_suspended" in self.plants)
        if self.svc.manager == "kustomization":
            revision = "main@sha1:" + self.plan.revisions(c.name, self.svc)[0]
            entries = [{"id": f"{self.ns}_{o['metadata']['name']}_{o['apiVersion'].rpartition('/')[0]}_{o['kind']}",
                        "v": o["apiVersion"].rpartition("/")[2]} for o in self.declared]
            c.add("Kustomization", "flux-system", self.name, labels=self.labels, manager="kustomize-controller", spec={
                **common, "path": f"./{self.name}/{c.name}", "prune": True, "targetNamespace": self.ns,
                "sourceRef": {"kind": "GitRepository", "name": "fleet"}}, status={
                "observedGeneration": 1, "lastAppliedRevision": revision, "lastAttemptedRevision": revision, "inventory": {"entries": entries},
                "conditions": [c.condition("Ready", True, "ReconciliationSucceeded", "Applied revision: " + revision)]})
            return
        c.add("HelmRelease", self.ns, self.name, labels=self.labels, manager="kustomize-controller", spec={
            **common, "values": self.helm_values(), "chart": {"spec": {"chart": self.name, "version": "0.x", "sourceRef": {
                "kind": "HelmRepository", "name": "charts", "namespace": "flux-system"}}}}, status={
            "observedGeneration": 1, "lastAttemptedRevision": "0.3.0", "storageNamespace": self.ns,
            "history": [{"name": self.name, "namespace": self.ns, "chartName": self.name, "chartVersion": "0.3.0",
                         "appVersion": self.svc.version, "version": 3, "status": "deployed", "lastDeployed": c.ago(self.age)}],
            "conditions": [c.condition("Ready", True, "UpgradeSucceeded", f"Helm upgrade succeeded for release {self.ns}/{self.name}.v3")]})

    def helm_values(self):
        password = self.secret("helm_canary", "helm-values", self.secret("flux_canary", "flux-values", None))
        return present(replicaCount=self.replicas, database=password and {"password": password})

    def add_helm_history(self):
        manifest = "".join("---\n" + compact({**{k: v for k, v in o.items() if k != "status"},
                                              "metadata": {"name": o["metadata"]["name"]}}) + "\n" for o in self.declared)
        states = ["superseded", "superseded", "deployed"] + ["failed"] * ("helm_failed" in self.plants)
        for version, state in enumerate(states, 1):
            age = self.age + (3 - version) * 5 * DAY if state != "failed" else 15
            description = (f'Upgrade "{self.name}" failed: pre-upgrade hooks failed: timed out waiting for the condition'
                           if state == "failed" else "Upgrade complete" if version > 1 else "Install complete")
            release = {"name": self.name, "namespace": self.ns, "version": version, "config": self.helm_values(), "manifest": manifest,
                       "info": {"status": state, "description": description, "first_deployed": self.c.ago(self.age + 10 * DAY),
                                "last_deployed": self.c.ago(age)},
                       "chart": {"templates": [], "values": {"replicaCount": 1}, "metadata": {
                           "apiVersion": "v2", "name": self.name, "version": f"0.{version}.0", "appVersion": self.svc.version}}}
            # Helm stores base64(gzip(json)); the Secret's JSON form adds a second base64.
            self.c.add("Secret", self.ns, f"sh.helm.release.v1.{self.name}.v{version}", manager="Helm", age=age,
                       labels={"name": self.name, "owner": "helm", "status": state, "version": str(version)},
                       type="helm.sh/release.v1", data={"release": b64(b64(gzip.compress(compact(release).encode(), mtime=0)))})
