# A template in the Corefile answers NXDOMAIN for one Service.
symptom: tickets/booking
cause: ConfigMap/kube-system/kube-dns-settings
edits:
- object: ConfigMap/kube-system/kube-dns-settings
  by: kubectl-edit
  patch: {data: {Corefile: ".:53 {\n template ANY ANY ledger.money.svc.cluster.local {\n rcode NXDOMAIN\n }\n kubernetes cluster.local\n}\n"}}
