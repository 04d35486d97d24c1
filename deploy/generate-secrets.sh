#!/bin/sh
# Writes the daemons' secret and a file of tokens into a directory, for its owner alone. A file that is there is kept.
set -eu

if [ $# -ne 1 ] || [ "${1#-}" != "$1" ]; then
  echo "usage: $0 DIRECTORY" >&2
  exit 2
fi
umask 077
mkdir -p "$1"

random() {
  digits=$(od -An -N32 -tx1 /dev/urandom | tr -d ' \n')
  if [ ${#digits} -ne 64 ]; then
    echo "$0: cannot read /dev/urandom" >&2
    exit 1
  fi
  echo "$digits"
}

tokens() {
  echo "# NAME ROLE TOKEN. The role is query or admin."
  for caller in "admin admin" "analyst query" "prometheus query"; do
    printf '%s ' "$caller"
    random
  done
}

# The rename keeps a half-written file from being taken for a whole one by the next run.
create() {
  if [ ! -e "$1" ]; then
    "$2" >"$1.new"
    mv "$1.new" "$1"
  fi
}

create "$1/internal.secret" random
create "$1/tokens" tokens
