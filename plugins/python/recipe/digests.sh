#!/bin/bash
# usage: digests.sh OUT
# Prints the digests of the recipe and of what it has built, which go together.
set -euo pipefail
export LC_ALL=C
(cd "$1" && sha256sum LICENSES data python.wasm stdlib.zip)
cd "$(dirname "$0")"
echo "$(find . -type f ! -name '*_test.go' ! -path '*/.*' | sort | xargs sha256sum | sha256sum | cut -c1-64)  the recipe"
