#!/usr/bin/env bash
# Rebuilds the bundled model into build/general. Needs the `train` extra and KGBUILD_DATA.
# Run again after an interruption, it goes on from the last checkpoint.
set -euo pipefail
cd "$(dirname "$0")/.."

python -m recipes.prepare
[ -d build/general-1 ] || kgbuild train --config configs/general-1.toml
python -m recipes.second_round
python -m recipes.last_round
for round in 2 3 4 5 6 7 8 9 10 11; do
  [ "$round" != 10 ] || python -m recipes.unlabelled
  [ -d "build/general-$round" ] || kgbuild train --config "configs/general-$round.toml"
done
kgbuild train --config configs/general-12.toml
