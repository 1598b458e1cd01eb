# Takes Codex's own command line. `tokenx install` writes this file, and all that stands above.
# It chooses between TokenX and plain Codex first, and then becomes that program: so stdin, signals
# and the exit code are the program's own, and no command can run twice. PATH may hold nothing.

# Something is looking for Codex, and must not take this file, or a wrapper around it, for Codex.
[ -z "$TOKENX_PROBE" ] || { echo tokenx && exit; }
for tx_word; do [ "$tx_word" != --tokenx-probe ] || { echo tokenx && exit; }; done

tx_path=${PATH:+$PATH:}$tx_folders:/opt/homebrew/bin:/usr/local/bin:$HOME/.local/bin
tx_stamp=${CODEX_HOME:-$HOME/.codex}/tokenx/checked

# Sets tx_shipped to the newest of these programs.
tx_newest() {
  tx_shipped=
  for tx_file; do
    [ -x "$tx_file" ] || continue
    [ -n "$tx_shipped" ] && ! [ "$tx_file" -nt "$tx_shipped" ] || tx_shipped=$tx_file
  done
}

# An editor's extension speaks the protocol of the Codex that it ships, so it gets that one.
# The Codex of the extension that is calling is on PATH; failing that, the newest is a fair guess.
if [ -z "$TOKENX_CODEX" ] && [ "$CODEX_INTERNAL_ORIGINATOR_OVERRIDE" = codex_vscode ]; then
  tx_rest=${PATH#*/openai.chatgpt-}
  tx_folder=${PATH%"$tx_rest"}
  tx_newest "${tx_folder##*:}${tx_rest%%:*}/codex"
  [ -n "$tx_folder" ] && [ -n "$tx_shipped" ] || tx_find_shipped
  [ -z "$tx_shipped" ] || export TOKENX_CODEX="$tx_shipped"
fi

# Whether Node, its libraries and the package are as they were when they last passed the check.
tx_unchanged() {
  read -r tx_checked <"$tx_stamp" && [ "$tx_checked" = "$tx_node $tx_script" ] || return
  [ -x "$tx_node" ] || return
  tx_root=${tx_script%/bin/*}
  for tx_file in "$tx_node" "${tx_node%/*}" "$tx_root"/package.json "$tx_root"/bin "$tx_root"/bin/* \
    "$tx_root"/dist "$tx_root"/dist/* "$tx_root"/node_modules/better-sqlite3/build/Release/better_sqlite3.node; do
    [ -r "$tx_file" ] && [ "$tx_stamp" -nt "$tx_file" ] || return
  done
  for tx_file in /etc/ld.so.cache "${tx_node%/Cellar/*}/opt"; do
    ! [ "$tx_file" -nt "$tx_stamp" ] || return
  done
}

# The check takes a start of Node. It prints the script's path if all of TokenX loads.
tx_check() {
  tx_answer=$("$@" --tokenx-check </dev/null) && [ -f "$tx_answer" ]
}

tx_works() {
  tx_unchanged && return
  if tx_check "$tx_node" "$tx_script"; then
    printf '%s\n' "$tx_node $tx_script" >"$tx_stamp"
    return 0
  fi
  if ! [ -f "$tx_script" ]; then
    tx_script=$(export PATH="$tx_path" && tx_check tokenx && printf %s "$tx_answer") || return
    tx_check "$tx_node" "$tx_script" && return
  fi
  tx_node=$(PATH=$tx_path && command -v node) && tx_check "$tx_node" "$tx_script"
}

if tx_works 2>/dev/null; then
  # A Codex that is a script may need its Node.
  [ -z "$tx_is_script" ] || command -v node >/dev/null || export PATH="$tx_path"
  export TOKENX_SPARE_CODEX="$tx_codex:$tx_binary" TOKENX_SPARE_PATH="$tx_path"
  exec "$tx_node" "$tx_script" codex "$@"
fi

case $TOKENX_OFF in 1 | true) ;; *) echo "$tx_gone" >&2 ;; esac

# From here on this looks for Codex where TokenX would have. Each Codex puts a folder of its own
# on the PATH of what it starts, which tells a call by its child from a call that came back.
tx_host=
case $PATH in *codex-arg0*) tx_host=${PATH#*codex-arg0} && tx_host=codex-arg0${tx_host%%:*} ;; esac

# Becomes $tx_found if that is Codex. Only running a file shows where it leads, and that it runs.
tx_try() {
  tx_answer=
  [ -f "$tx_found" ] || return
  # A wrapper that has led back here once would do so for ever.
  case $TOKENX_ENTERED: in *:"$tx_host$tx_found":*) tx_answer=tokenx && return ;; esac
  tx_answer=$(TOKENX_PROBE=1 "$tx_found" --version --tokenx-probe </dev/null 2>/dev/null)
  case $tx_answer in *codex*) ;; *) return ;; esac
  { read -r tx_start <"$tx_found"; } 2>/dev/null
  case $tx_start in '#!'*) export TOKENX_ENTERED="$TOKENX_ENTERED:$tx_host$tx_found" ;; esac
  exec "$tx_found" "$@"
}

tx_try_path() {
  tx_rest=$PATH:
  while [ -n "$tx_rest" ]; do
    tx_found=${tx_rest%%:*}/codex tx_rest=${tx_rest#*:}
    tx_try "$@"
  done
}

if [ -n "$TOKENX_CODEX" ]; then
  tx_found=$(command -v "$TOKENX_CODEX")
  tx_try "$@"
  case $tx_answer:$tx_host in
    tokenx:* | *:?*) ;;
    *) printf 'tokenx: TOKENX_CODEX is %s, which does not run Codex. Correct it, or unset it.\n' "$TOKENX_CODEX" >&2 && exit 1 ;;
  esac
fi
tx_try_path "$@"
for tx_found in "$tx_codex" "$tx_binary"; do tx_try "$@"; done
export PATH="$tx_path"
tx_try_path "$@"
tx_find_shipped
tx_found=$tx_shipped
tx_try "$@"
echo "tokenx: Codex is not on PATH. Install it (npm install -g @openai/codex), or set TOKENX_CODEX to its binary." >&2
exit 127
