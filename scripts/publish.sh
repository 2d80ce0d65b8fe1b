#!/bin/sh
# Pushes the image and the chart of `make release-files` to the registry in its image.txt, and pulls both back.
# Needs skopeo and helm, logged in. It is safe to run again.
# Usage: publish.sh FOLDER
set -eu

fail() {
  echo "sandglass: $1" >&2
  exit 1
}

[ -f "${1-}/SHA256SUMS" ] || fail "\"${1-}\" has no SHA256SUMS; give the folder that \`make release-files\` wrote"
cd -- "$1"
sha256sum --check --quiet SHA256SUMS || fail "$1 has changed since \`make release-files\` wrote it"
IFS=@ read -r image digest <image.txt
version=${image##*:}
charts=oci://${image%/*}/charts
pulled=$(mktemp -d)
trap 'rm -rf "$pulled"' EXIT

# Nodes keep the image that they have, so a tag that moved would leave a cluster with two.
if published=$(skopeo inspect --no-tags --format '{{.Digest}}' "docker://$image" 2>"$pulled/error"); then
  [ "$published" = "$digest" ] || fail "$image is already published as $published, not $digest; release a new version"
else
  # Some registries deny a repository that does not exist yet.
  grep -qiE 'manifest unknown|name unknown|denied|403 \(?Forbidden' "$pulled/error" ||
    fail "cannot tell whether $image is published: $(cat "$pulled/error")"
fi

# The image first, so that no chart names an image that is missing.
skopeo copy --quiet --retry-times 3 --preserve-digests "oci-archive:sandglass-image-$version.tar" "docker://$image"
skopeo copy --quiet --retry-times 3 --preserve-digests "docker://${image%:*}@$digest" "oci:$pulled/image"
helm push "sandglass-$version.tgz" "$charts"
helm pull "$charts/sandglass" --version "$version" --destination "$pulled"
cmp -s "sandglass-$version.tgz" "$pulled/sandglass-$version.tgz" || fail "$charts/sandglass gives another chart back"
echo "Published $image@$digest and $charts/sandglass:$version"
