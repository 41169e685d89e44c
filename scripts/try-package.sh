#!/usr/bin/env bash
# Installs the tarball outside the checkout, runs the main job from it, and holds it to its size and its types.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

npm pack --silent "$checkout" >/dev/null
echo '{ "type": "module" }' >package.json
npm install --silent --ignore-scripts ./harnessbench-*.tgz
# Where no prebuilt SQLite can be fetched it takes minutes to compile, so the checkout's is reused.
binary=node_modules/better-sqlite3/build/Release
mkdir -p "$binary" && cp "$checkout/$binary/better_sqlite3.node" "$binary"

packages=$(($(npm ls --all --parseable | wc -l) - 1))
megabytes=$(du -sm node_modules | cut -f1)
echo "installed: $packages packages, $megabytes MB"
[ "$packages" -lt 80 ] && [ "$megabytes" -lt 70 ] || { echo 'the limits are 80 packages and 70 MB' >&2; exit 1; }

npx harnessbench init --from quickstart 2>/dev/null
npx harnessbench run configs/quickstart.yaml --offline -o report.html
npx harnessbench init --from ascrs 2>/dev/null
npx harnessbench run configs/ascrs.yaml --repeat 3 --simulate >/dev/null

cat >use.ts <<'TS'
import { load, run } from 'harnessbench';
const summary = await run(await load('configs/quickstart.yaml'));
export const quality: number | undefined = summary.harnesses[0]?.quality?.mean;
// @ts-expect-error A misspelt field must not pass as `any`.
summary.harneses;
TS
"$checkout/node_modules/.bin/tsc" --noEmit --strict --skipLibCheck --module nodenext --target es2023 use.ts
