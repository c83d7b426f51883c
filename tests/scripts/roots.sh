# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154
# Other Debian systems in folders. Source common.sh first.

codename() { sed -n 's/^VERSION_CODENAME=//p' /etc/os-release; }

# The mirror that apt uses, unless DEBIAN_MIRROR names one.
mirror() {
  # shellcheck disable=SC2016
  echo "${DEBIAN_MIRROR:-$(apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)' |
    awk -v suite="$(codename)" '$1 == suite && !found++ { print $2 }')}"
}

# make_root FOLDER SUITE [PACKAGE...]: a system to enter, unless it exists.
make_root() {
  local IFS=,

  [ ! -d "$1" ] || return 0
  need mmdebstrap
  say "Making a Debian $2 root in $1"
  as_root rm -rf --one-file-system "$1.new"
  mkdir -p "$(dirname "$1")"
  as_root mmdebstrap --quiet --variant=apt --include="ca-certificates,${*:3}" \
    --dpkgopt=force-unsafe-io "$2" "$1.new" "deb $(mirror) $2 main"
  as_root mv "$1.new" "$1"
}

# in_root FOLDER SOURCE SCRIPT: runs SCRIPT there, with SOURCE read-only at
# /src. PoCL needs /proc and /sys. The mounts end with the script.
in_root() {
  # shellcheck disable=SC2016
  as_root unshare --mount bash -ec '
    mkdir -p "$1/src"
    mount --bind -o ro "$2" "$1/src"
    for folder in proc sys dev; do mount --rbind "/$folder" "$1/$folder"; done
    exec chroot "$1" env -i HOME=/root LANG=C.UTF-8 PATH=/usr/sbin:/usr/bin:/sbin:/bin bash -ec "$3"
  ' - "$@"
}

# unpack_arm64 FOLDER 'SUITE...' [OPTION...] PACKAGE...: arm64 packages for
# qemu, unless FOLDER exists. apt runs on private state and installs nothing.
unpack_arm64() {
  local root=$1 state=$1.apt suite deb link

  [ ! -d "$root" ] || return 0
  say "Unpacking arm64 packages into $root"
  rm -rf "$state" "$root.new"
  mkdir -p "$state"/{lists/partial,archives/partial,empty} "$root.new/usr/lib"
  ln -s usr/lib "$root.new/lib"
  : >"$state/status"
  for suite in $2; do
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $(mirror) $suite main"
  done >"$state/sources.list"

  local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
    -o APT::Sandbox::User="$(id -un)" -o Dir::Cache="$state" -o Dir::State="$state"
    -o Dir::State::status="$state/status" -o Dir::Etc::sourcelist="$state/sources.list"
    -o Dir::Etc::sourceparts="$state/empty")
  "${apt[@]}" update --error-on=any
  "${apt[@]}" install --download-only --no-install-recommends "${@:3}"
  for deb in "$state"/archives/*.deb; do
    dpkg-deb --fsys-tarfile "$deb" | tar -x --keep-directory-symlink -C "$root.new"
  done
  # Absolute links would lead to this machine's own files.
  find "$root.new" -type l -lname '/*' | while read -r link; do
    ln -sfn "$root$(readlink "$link")" "$link"
  done
  mv "$root.new" "$root"
  rm -r "$state"
}
