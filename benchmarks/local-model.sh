#!/usr/bin/env bash
# Measure the model that BASE_URL and MODEL name, twice on each job: local-model.sh OUT [NOTES] [PACKETS]
# Give the same command again to go on after an interruption.
set -euo pipefail
out=${1:?name a folder for the runs}
notes=${2:-12}
packets=${3:-10}
held="$(dirname "$0")/../corpus/held"
small=$(mktemp -d)
trap 'rm -rf "$small"' EXIT

tollcheck eval corpus "$small" --small
tollcheck eval run "$held" --limit "$notes" --arm reader --out "$out/held-reader" >/dev/null
tollcheck eval run "$small" --limit "$packets" --arm reader --out "$out/small-reader" >/dev/null
for repeat in 1 2; do
    tollcheck eval run "$held" --limit "$notes" --arm note-model \
        --repeat $repeat --resume --out "$out/held-note-model-$repeat" >/dev/null
    tollcheck eval run "$small" --limit "$packets" --arm packet-model \
        --repeat $repeat --resume --out "$out/small-packet-model-$repeat" >/dev/null
done
tollcheck eval compare "$out"/held-note-model-{1,2} "$out/held-reader"
tollcheck eval compare "$out"/small-packet-model-{1,2} "$out/small-reader"
