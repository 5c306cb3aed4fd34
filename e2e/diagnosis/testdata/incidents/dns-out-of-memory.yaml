# Cluster DNS runs out of memory, and every caller fails although its own pods are ready. After Zalando, 2019.
symptom: tickets/booking
cause: Deployment/kube-system/kube-dns
pods:
- workload: kube-system/kube-dns
  state: oom
