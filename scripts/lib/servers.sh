# shellcheck shell=bash
# Installs the real servers that the end-to-end tests run against. Sourced by scripts/test and .ci/run.

test_cache=${ROLLCALL_TEST_CACHE:-$HOME/.cache/rollcall-test}

conda_packages=(
  kubernetes-server=1.34.3 etcd=3.4.16 kubernetes-helm=4.2.0
  moto=5.1.22 flask flask-cors cfn-lint=1.47.1 nodejs=22 golangci-lint=2.12.2
  aws-sam-translator=1.107.0 runc=1.4.1 kubernetes-client=1.34.3 jq
)
# conda-forge has no Alertmanager, and only an old Prometheus.
debian_packages=(prometheus prometheus-alertmanager)
mcp_registry=github.com/modelcontextprotocol/registry@v1.8.0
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

# The tests would install these themselves, in the same folder (see e2e/node/node.go), but not while the compiler runs.
install_npm_packages() (
  dir=$test_cache/node-$(sha256sum "$1" | cut -c1-12)
  [[ -f $dir/installed ]] && return
  echo "Installing $1 into $dir" >&2
  mkdir -p "$dir" && cp "$1" "$dir/" && cd "$dir" &&
    PATH=$test_cache/conda/bin:$PATH npm install --no-audit --no-fund --no-package-lock --ignore-scripts --loglevel=error >&2 && touch installed
)

# npm comes from conda-forge, so it has to wait.
install_conda_and_npm_packages() {
  install_conda_packages || return
  local status=0 clients
  install_npm_packages e2e/clients/package.json &
  clients=$!
  install_npm_packages e2e/node/package.json || status=1
  wait "$clients" && return $status
}

install_lambda_emulator() {
  go version -m "$test_cache/bin/aws-lambda-rie" 2>/dev/null | grep -F "${lambda_emulator#*@}" >/dev/null && return
  echo "Installing the Lambda emulator into $test_cache/bin" >&2
  GOBIN=$test_cache/bin go install "$lambda_emulator"
}

# The registry's own module has the schema that server.json must pass.
install_registry_schema() (
  [[ -f $test_cache/share/server.schema.json ]] && return
  mkdir -p "$test_cache/share" && cd "$test_cache" && go mod download "$mcp_registry" &&
    install -m 644 "$(go env GOMODCACHE)/$mcp_registry/internal/validators/schemas/2025-12-11.json" share/server.schema.json
)

# The packages are only unpacked: installing them would start their services on every address.
unpack_debian_packages() (
  [[ -x $test_cache/bin/prometheus && -x $test_cache/bin/prometheus-alertmanager ]] && return
  echo "Unpacking into $test_cache/bin: ${debian_packages[*]}" >&2
  work=$(mktemp -d) && cd "$work" || return
  trap 'rm -rf "$work"' EXIT
  # Package lists of our own need no root, and do not wait for the browser's installation.
  mkdir -p lists/partial cache "$test_cache/bin" "$test_cache/share"
  apt=(apt-get -qq -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache" -o "APT::Sandbox::User=$(id -un)" -o Acquire::Languages=none)
  "${apt[@]}" update && "${apt[@]}" download "${debian_packages[@]}" || return
  for package in *.deb; do dpkg-deb --extract "$package" root || return; done
  cp -R root/usr/share/prometheus "$test_cache/share/" && mv root/usr/bin/* "$test_cache/bin/"
)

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
  for installer in install_conda_and_npm_packages install_lambda_emulator install_registry_schema unpack_debian_packages install_browser; do
    "$installer" &
    jobs+=($!)
  done
  for job in "${jobs[@]}"; do
    wait "$job" || status=1
  done
  return $status
}
