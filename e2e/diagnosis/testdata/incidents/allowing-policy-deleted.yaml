# The policy that opens a closed namespace to one caller is pruned.
symptom: tickets/booking
cause: NetworkPolicy/money/open-to-booking
needs_history: true
live: true
edits:
- {object: NetworkPolicy/money/open-to-booking, delete: true}
