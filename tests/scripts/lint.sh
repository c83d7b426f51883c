# SPDX-License-Identifier: MIT
# shellcheck shell=bash source-path=SCRIPTDIR
. "$(dirname "$0")/common.sh"

need clang-format clang-tidy git python3-venv shellcheck
cd "$top"

say "clang-format"
git ls-files -z '*.c' '*.h' '*.cl' '*.cpp' '*.hpp' | xargs -0 clang-format --dry-run --Werror

say "shellcheck"
git ls-files -z run .ci/run '*.sh' | xargs -0 shellcheck --external-sources

say "ruff and mypy"
if [ ! -x "$cache/linters/bin/mypy" ]; then
  python3 -m venv "$cache/linters"
  "$cache/linters/bin/pip" install --quiet --disable-pip-version-check ruff==0.6.9 mypy==1.11.2
fi
"$cache/linters/bin/ruff" check --quiet --select E,F,B,I,UP --target-version py39 .
"$cache/linters/bin/ruff" format --quiet --diff .
git ls-files -z '*.py' ':!tests' |
  xargs -0 "$cache/linters/bin/mypy" --strict --ignore-missing-imports --no-error-summary

# Only what is built has flags to be checked with: all but NPP's peers, on a
# machine without CUDA.
say "clang-tidy"
build_for_tests
jq -j '[.[].file | select(endswith(".c"))] | unique[] + "\u0000"' build/compile_commands.json |
  (cd build && xargs -0 -n 4 -P "$(nproc)" clang-tidy -p . --quiet) 2> >(grep -v 'warnings generated' >&2)
