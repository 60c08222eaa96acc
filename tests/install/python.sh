#!/usr/bin/env bash
# python.sh PYTHON: installs the Python package outside the checkout, from a wheel and from a git URL, and tests each.
# That Python must have pip, scikit-build-core, NumPy and pytest.
set -euo pipefail
python=$1
root=$(realpath "$(dirname "$0")/../..")
place=$(mktemp -d)
trap 'rm -rf "$place"' EXIT
cd "$place"
cp -r "$root/tests/python" "$root/examples" .
offline=(--quiet --no-index --no-deps --no-build-isolation)

passes() { # WAY REQUIREMENT
  "$python" -m pip install "${offline[@]}" --root-user-action=ignore --target "$1" "$2"
  PYTHONPATH=$place/$1 "$python" -m pytest -q python examples
  echo "works: Python, from a $1"
}

"$python" -m pip wheel "${offline[@]}" --wheel-dir wheels "$root"
passes wheel wheels/whorl-*.whl
passes 'git URL' "git+file://$root@$(git -C "$root" rev-parse HEAD)"
