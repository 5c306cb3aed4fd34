_rollcall() {
  local candidate
  COMPREPLY=()
  while IFS= read -r candidate; do
    COMPREPLY+=("$candidate")
  done < <(rollcall __complete "${COMP_WORDS[@]:1:COMP_CWORD}")
}
complete -o default -F _rollcall rollcall
