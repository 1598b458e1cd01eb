#!/bin/sh
# Installs the package outside the checkout, from a tarball and from the last commit's git URL,
# and runs the installation and guard tests on each.
set -eu
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
npm pack --silent --pack-destination "$folder"
for source in "$folder"/*.tgz "git+file://$(pwd)#$(git rev-parse HEAD)"; do
  rm -rf "$folder/prefix"
  npm install --global --prefix "$folder/prefix" "$source"
  TOKENX_TEST_CLI="$folder/prefix/bin/tokenx" npm test -- test/e2e/install test/e2e/guard
done
