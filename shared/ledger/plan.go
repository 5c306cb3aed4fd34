package ledger

const deltaRole = "d"
