#!/bin/sh
# Puts a Redis server at FOLDER/redis-server without root, from the first package manager that can supply one:
# apt, then conda-forge, then Homebrew. Each uses the sources that it is already set up with.
set -u

[ $# -eq 1 ] || { echo "Usage: fetch-redis.sh FOLDER" >&2; exit 2; }
mkdir -p -- "$1" && cd -- "$1" || exit 1
folder=$PWD
echo '*' >.gitignore

has() { command -v "$1" >/dev/null 2>&1; }

# Makes the shell code in $1 the entry point, if it runs a server that is recent enough. The rename comes last, so an
# interrupted fetch leaves nothing that looks finished.
publish() {
  # shellcheck disable=SC2016
  printf '#!/bin/sh\nhere=${0%%/*}\n%s\n' "$1" >candidate && chmod +x candidate || return 1
  version=$(./candidate --version) || return 1
  echo "$version"
  case $version in
    *' v='[0-5].* | *' v=6.'[01].*) echo "That is older than 6.2." && return 1 ;;
  esac
  mv candidate redis-server
}

private_apt() {
  apt-get -q -o "Dir::State::Lists=$folder/apt/lists" -o "Dir::Cache=$folder/apt/cache" \
    -o Debug::NoLocking=1 -o "APT::Sandbox::User=$(id -un)" "$@"
}

from_apt() {
  has apt-get && has dpkg || return 1
  rm -rf apt debian
  mkdir -p apt/lists/partial apt/cache/archives/partial apt/debs debian || return 1
  # One unreachable source fails the update, yet the others may well carry Redis.
  private_apt update
  # The libraries that this machine lacks. The C library has to stay the one that matches the loader.
  libraries=$(private_apt --simulate --no-install-recommends install redis-tools |
    awk '/^Inst lib/ && $2 !~ /^libc(6|-)/ { print $2 }')
  # shellcheck disable=SC2086
  (cd apt/debs && private_apt download redis-server redis-tools $libraries) || return 1
  for package in apt/debs/*.deb; do
    dpkg -x "$package" debian || return 1
  done
  # shellcheck disable=SC2016
  publish 'for each in "$here"/debian/usr/lib/*-linux-* "$here"/debian/lib/*-linux-*; do
  LD_LIBRARY_PATH=$each${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
done
export LD_LIBRARY_PATH
exec "$here/debian/usr/bin/redis-server" "$@"'
}

from_conda_forge() {
  for tool in micromamba mamba conda; do
    has "$tool" || continue
    rm -rf conda
    # shellcheck disable=SC2016
    "$tool" create --yes --quiet --prefix "$folder/conda" --override-channels --channel conda-forge redis-server &&
      publish 'exec "$here/conda/bin/redis-server" "$@"' && return 0
  done
  return 1
}

# A bottle only runs from Homebrew's own prefix, so the folder gets a link to it.
from_homebrew() {
  has brew && brew install redis || return 1
  # shellcheck disable=SC2016
  ln -sfn "$(brew --prefix redis)" homebrew && publish 'exec "$here/homebrew/bin/redis-server" "$@"'
}

from_apt || from_conda_forge || from_homebrew
status=$?
rm -rf apt candidate
[ $status -eq 0 ] || echo "None of apt-get, micromamba, mamba, conda and brew could supply Redis 6.2 or newer." >&2
exit $status
