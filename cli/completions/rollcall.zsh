#compdef rollcall
_rollcall() {
  local -a candidates
  candidates=(${(f)"$(rollcall __complete "${(@)words[2,CURRENT]}")"})
  compadd -a candidates || _files
}
compdef _rollcall rollcall
# Loaded from fpath, this file is itself the function's first call.
if [[ $funcstack[1] == _rollcall ]]; then
  _rollcall "$@"
fi
