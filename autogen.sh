#!/bin/sh
# Generates ./configure. Run that next, from here or from an empty build folder.
set -eu
cd "$(dirname "$0")"
autoreconf --install --warnings=all
