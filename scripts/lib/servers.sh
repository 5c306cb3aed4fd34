# shellcheck shell=bash
# Installs the real servers that the end-to-end tests run against. Sourced by scripts/test and .ci/run.

test_cache=${ROLLCALL_TEST_CACHE:-$HOME/.cache/rollcall-test}

conda_packages=(
  kubernetes-server=1.34.3 etcd=3.4.16 kubernetes-helm=4.2.0
  moto=5.1.22 flask flask-cors cfn-lint=1.47.1 nodejs=22 golangci-lint=2.12.2
)
lambda_emulator=github.com/aws/aws-lambda-runtime-interface-emulator/cmd/aws-lambda-rie@v0.0.0-20261030222936-bef5c4ba774d

# The settings of a release build, so that tests, lint and scripts/build compile each package once.
export CGO_ENABLED=0
go_flags=$(go env GOFLAGS)
[[ $go_flags == *-trimpath* ]] || export GOFLAGS="${go_flags:+$go_flags }-trimpath"

install_conda_packages() {
  local package missing=() action=create
  for package in "${conda_packages[@]}"; do
    compgen -G "$test_cache/conda/conda-meta/${package/=/-}[-.]*json" >/dev/null || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ! command -v micromamba >/dev/null; then
    echo "micromamba is not on PATH, so these cannot be installed: ${missing[*]}" >&2
    return 1
  fi
  [[ -d $test_cache/conda/conda-meta ]] && action=install
  echo "Installing into $test_cache/conda: ${missing[*]}" >&2
  micromamba "$action" --quiet -y -p "$test_cache/conda" -c conda-forge "${conda_packages[@]}"
}

install_lambda_emulator() {
  go version -m "$test_cache/bin/aws-lambda-rie" 2>/dev/null | grep -F "${lambda_emulator#*@}" >/dev/null && return
  echo "Installing the Lambda emulator into $test_cache/bin" >&2
  GOBIN=$test_cache/bin go install "$lambda_emulator"
}

# Only CI changes the system's own packages.
install_browser() {
  command -v chromium >/dev/null && return
  if [[ -z ${CI:-} ]]; then
    echo "chromium is not on PATH: install it for the console's tests" >&2
    return 1
  fi
  local as_root=()
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y chromium >/dev/null
}

# Fails if anything is still missing, after trying everything.
install_servers() {
  local installer job jobs=() status=0
  for installer in install_conda_packages install_lambda_emulator install_browser; do
    "$installer" &
    jobs+=($!)
  done
  for job in "${jobs[@]}"; do
    wait "$job" || status=1
  done
  return $status
}
