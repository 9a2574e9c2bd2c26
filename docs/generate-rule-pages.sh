#!/usr/bin/env bash
# Writes a page for each rule, and their index, from the text that `culift explain` prints.
# Usage: generate-rule-pages.sh [CULIFT [FOLDER]]
set -euo pipefail
docs=$(dirname "${BASH_SOURCE[0]}")
culift=${1:-$docs/../build/bin/culift}
folder=${2:-$docs/rules}

rules=$("$culift" explain | cut -d ' ' -f 1)
mkdir -p "$folder"
rm -f "$folder"/*.md
"$culift" explain --format markdown >"$folder/README.md"
for rule in $rules; do
  "$culift" explain --format markdown "$rule" >"$folder/$rule.md"
done
