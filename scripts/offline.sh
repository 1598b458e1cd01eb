#!/bin/sh
# Runs a command with loopback as its only network, since Codex tries outside hosts on its own.
[ "$(id -u)" = 0 ] && flags=-n || flags=-rn
if unshare $flags ip link set lo up 2>/dev/null; then
  exec unshare $flags sh -c 'ip link set lo up && exec "$@"' sh "$@"
fi
if [ -n "$CI" ]; then
  echo "Cannot make a network namespace: unshare and ip (iproute2) are needed." >&2
  exit 1
fi
echo "No network namespace here, so Codex may try to reach its own hosts." >&2
exec "$@"
