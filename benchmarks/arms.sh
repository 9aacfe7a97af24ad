#!/usr/bin/env bash
# Run the four arms that need no model on the synthetic corpus, and then the injection: arms.sh OUT [SEED]
set -euo pipefail
out=${1:?name a folder for the runs}
corpus=$(mktemp -d)
trap 'rm -rf "$corpus"' EXIT

tollcheck eval corpus "$corpus" --seed "${2:-1}"
for arm in reader booked notes stub; do
    tollcheck eval run "$corpus" --arm $arm --out "$out/corpus-$arm" >/dev/null
done
tollcheck eval compare "$out"/corpus-{reader,booked,notes,stub}
tollcheck eval inject "$corpus"
