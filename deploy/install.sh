#!/bin/sh
# Installs or upgrades Flott for systemd, from an unpacked archive or a checkout after 'make build'. It starts nothing.
# With DESTDIR it only stages the files under that directory, and needs no privileges.
set -eu

fail() {
  echo "$0: $*" >&2
  exit 1
}

case "$#:${1:-}" in
1:single | 1:ha) layout=$1 ;;
*)
  echo "usage: [DESTDIR=DIRECTORY] $0 single|ha" >&2
  exit 2
  ;;
esac

deploy=$(cd "$(dirname "$0")" && pwd)
programs=$(dirname "$deploy")/bin
root=${DESTDIR:-}
etc=$root/etc/flott
umask 022

for program in jobmanager taskmanager client; do
  [ -f "$programs/$program" ] || fail "$programs/$program is missing: unpack the whole archive, or run 'make build'"
done

if [ -z "$root" ]; then
  [ "$(id -u)" -eq 0 ] || fail "run it as root, or set DESTDIR"
  "$programs/client" --version >/dev/null || fail "these programs are not for this machine, which is $(uname -sm)"
  getent group flott >/dev/null || groupadd --system flott
  getent passwd flott >/dev/null ||
    useradd --system --gid flott --home-dir /var/lib/flott --no-create-home --shell /usr/sbin/nologin flott
fi

own() { [ -n "$root" ] || chown "$@"; }

# A directory that exists may be a shared mount, so it keeps its owner and mode.
directory() {
  if [ ! -d "$root$2" ]; then
    mkdir -p "$root$2"
    chmod 750 "$root$2"
    own "$1:flott" "$2"
  fi
}

mkdir -p "$root/opt/flott/bin" "$root/opt/flott/bundles" "$root/usr/local/bin" "$root/etc/systemd/system"
directory root /etc/flott
directory flott /var/lib/flott
directory flott /var/cache/flott
directory flott /srv/flott/tables
[ "$layout" = single ] || directory flott /srv/flott/cluster

# A running daemon keeps its old file, and starts its child processes from that.
for program in jobmanager taskmanager client; do
  install -m 755 "$programs/$program" "$root/opt/flott/bin/.$program.new"
  mv "$root/opt/flott/bin/.$program.new" "$root/opt/flott/bin/$program"
done
ln -sf /opt/flott/bin/client "$root/usr/local/bin/flott-client"
install -m 644 "$deploy"/systemd/*.service "$root/etc/systemd/system/"

if [ -e "$etc/flott.yaml" ]; then
  echo "Kept $etc/flott.yaml."
else
  sed "s/this-host\.example\.com/$(uname -n)/" "$deploy/config/$layout.yaml" >"$etc/flott.yaml"
  chmod 640 "$etc/flott.yaml"
  own root:flott "$etc/flott.yaml"
  echo "Wrote $etc/flott.yaml."
fi

# These may have been copied from another machine, with another owner.
"$deploy/generate-secrets.sh" "$etc"
own root:flott "$etc/internal.secret" "$etc/tokens"
chmod 640 "$etc/internal.secret" "$etc/tokens"

if [ -z "$root" ] && [ -d /run/systemd/system ]; then
  systemctl daemon-reload
fi

echo "The callers' tokens are in $etc/tokens."
[ "$layout" = single ] || echo "Every machine needs the same internal.secret and tokens. flott.yaml says what else to set."
echo "To start:         systemctl enable --now flott-jobmanager flott-taskmanager"
echo "After an upgrade: systemctl try-restart flott-jobmanager flott-taskmanager"
