# Codex runs `start.sh hook`, `guard` or `mcp`. `tokenx install` writes this file, and sets the
# variables above, so that Codex's own files stay the same when Node or the package moves.
tx_role=$1
[ "$tx_role" = mcp ] && set -- mcp || set -- hook

# The PATH of a Codex that a GUI started is bare.
[ -x "$tx_node" ] && [ -f "$tx_script" ] || export PATH="${PATH:-/usr/bin}:$tx_folders"
[ -x "$tx_node" ] || tx_node=node
[ -f "$tx_script" ] && set -- "$tx_node" "$tx_script" "$@" || set -- tokenx "$@"

# Whoever switches TokenX off may do so because it is broken, and is to hear nothing of that.
case $tx_role:$TOKENX_OFF in
  mcp:*) ;;
  *:1 | *:true) "$@" 2>/dev/null || while read -r _; do :; done && exit 0 ;;
esac

if command -v "$1" >/dev/null; then
  [ "$tx_role" = mcp ] && exec "$@"
  TOKENX_NODE_ABI=$tx_abi "$@"
  tx_status=$?
  case $tx_role:$tx_status in
    *:126 | *:127) ;;
    hook:* | *:0) exit "$tx_status" ;;
    # Only this status stops a spawn on every Codex release.
    *) echo "$tx_failed" >&2 && exit 2 ;;
  esac
fi

[ "$tx_role" = mcp ] && echo "$tx_gone" >&2 && exit 1
while read -r _; do :; done
echo "{\"systemMessage\":\"$tx_gone\"}"
exit 0
