#!/usr/bin/env bash
# Rebuilds the bundled model into build/general. Needs the `train` extra and KGBUILD_DATA.
# Run again after an interruption, it goes on from the last checkpoint.
set -euo pipefail
cd "$(dirname "$0")/.."

python -m recipes.prepare
[ -d build/general-1 ] || kgbuild train --config configs/general-1.toml
python -m recipes.second_round
[ -d build/general-2 ] || kgbuild train --config configs/general-2.toml
[ -d build/general-3 ] || kgbuild train --config configs/general-3.toml
[ -d build/general-4 ] || kgbuild train --config configs/general-4.toml
python -m recipes.last_round build/general-4
[ -d build/general-5 ] || kgbuild train --config configs/general-5.toml
kgbuild train --config configs/general-6.toml
