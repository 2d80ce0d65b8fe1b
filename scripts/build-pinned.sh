#!/bin/sh
# Builds a program of pins.txt into a folder, with the licences of all that it links. Needs gcc, and Go 1.21 or later.
# The Dockerfile and the local cluster both call this.
# Usage: build-pinned.sh gvisor|containerd|gvisor-shim|agent-sandbox FOLDER
set -eu
name=$1
out=$(mkdir -p "$2" && realpath "$2")
read -r _ module version digest <<END
$(tr -d '\r' <"$(dirname "$0")/../pins.txt" | grep "^${name%-shim}[[:space:]]")
END
# "+auto" takes a newer toolchain for a module that asks for one.
export GOTOOLCHAIN=go1.27.3+auto CGO_ENABLED=0 GOOS=linux GOARCH=amd64 GOWORK=off GOFLAGS='-trimpath -buildvcs=false -mod=readonly'

fail() {
  echo "sandglass: $1" >&2
  exit 1
}

# field NAME
field() {
  echo "$download" | sed -n "s/^\t\"$1\": \"\(.*\)\".*/\1/p"
}

# build FILE PACKAGE
build() {
  echo "Compiling $1" >&2
  go build -tags "$tags" -ldflags "-s -w -X $label" -o "$out/$1" "$2"
  go list -tags "$tags" -deps -f '{{with .Module}}{{.Path}} {{.Dir}}{{end}}' "$2" | sort -u | while read -r path folder; do
    [ -z "$path" ] || licence "$path" "$folder"
  done
}

# licence NAME FOLDER
licence() {
  find "$2" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) \
    -exec install -D -m 644 -t "$out/licenses/$1" {} +
}

# helper FILE SOURCE
helper() {
  gcc -O2 -static -nostdlib -ffreestanding -fno-stack-protector -o "$out/$1" "$2"
}

[ -n "$module" ] || fail "pins.txt has no line for \"$name\""
cd /
download=$(go mod download -json "$module@$version") || fail "cannot download $module@$version: $download"
found=$(field Sum)
[ "$found" = "$digest" ] ||
  fail "$module@$version has the digest $found, and pins.txt says \"$digest\"; if you have edited the version, run \`make pin\`"
# From here on, the module's own go.sum vouches for its dependencies.
cd "$(field Dir)"
licence go "$(go env GOROOT)"

case $name in
gvisor)
  # The date and the commit, as in 20261203-79e94b173005.
  tags='' label=$module/runsc/version.version=$(echo "$version" | sed -E 's/.*[-.]([0-9]{8})[0-9]{6}-/\1-/')
  build runsc ./runsc
  build gvisor-bin/gvisor_sentry ./runsc/cmd/sentry
  helper gvisor-bin/gvisor-sentry-prewarmer runsc/prewarmer/prewarmer.c
  helper gvisor-bin/runsc-fd-parking runsc/fdparking/fdparking.c
  helper gvisor-bin/gvisor-proc-umounter runsc/procumounter/procumounter.c
  ;;
containerd)
  tags=no_devmapper,no_tracing,no_zfs label=$module/version.Version=$version
  for program in containerd containerd-shim-runc-v2 ctr; do build $program ./cmd/$program; done
  ;;
gvisor-shim)
  tags='' label=$module/runsc/version.version=$version
  build containerd-shim-runsc-v1 ./shim
  ;;
agent-sandbox)
  tags='' label=$module/internal/version.gitVersion=$version
  build agent-sandbox-controller ./cmd/agent-sandbox-controller
  cp -R --no-preserve=mode k8s "$out"
  ;;
*) fail "there is no recipe for \"$name\"" ;;
esac
