#!/bin/sh
# Runs the installation, routing and guard tests on the oldest supported Codex, with an upgrade from
# it, or on the newest supported Node, which comes from conda-forge and needs micromamba.
set -eu
OLD_CODEX=0.172.0
NEW_NODE=24
TESTS="test/e2e/install test/e2e/prompt test/e2e/launch-exec test/e2e/relay test/e2e/guard"

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

case "${1:-}" in
  codex)
    npm install --silent --prefix "$folder" "@openai/codex@$OLD_CODEX"
    old="$folder/node_modules/.bin/codex"
    TOKENX_TEST_OLD_CODEX="$old" npm test -- test/e2e/codex-upgrade
    TOKENX_TEST_CODEX="$old" npm test -- $TESTS
    ;;
  node)
    micromamba create --quiet --yes --prefix "$folder/node" --channel conda-forge "nodejs=$NEW_NODE"
    # better-sqlite3 is native, so this Node needs its own copy of the checkout.
    git clone --quiet . "$folder/checkout"
    cd "$folder/checkout"
    export PATH="$folder/node/bin:$PATH" npm_config_nodedir="$folder/node"
    node --version | grep "^v$NEW_NODE\."
    npm ci
    # The ACP adapter, one of the clients, does not start on Node 20.
    npm test -- $TESTS test/e2e/clients
    ;;
  *)
    echo "Usage: sh scripts/test-peers.sh codex|node" >&2
    exit 2
    ;;
esac
