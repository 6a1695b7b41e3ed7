#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the autograder's image.
set -euo pipefail
cd "$(dirname "$0")"
[[ -f judge ]] || cd source

# Add the packages of any other language here.
declare -a packages=(@PACKAGES@)
declare -a missing=()
for package in "${packages[@]}"; do
  dpkg -s "$package" >/dev/null 2>&1 || missing+=("$package")
done
if ((${#missing[@]})); then
  export DEBIAN_FRONTEND=noninteractive
  apt-get update
  apt-get install -y --no-install-recommends "${missing[@]}"
fi

# Add any other Python library here.
declare -a libraries=(@LIBRARIES@)
if ((${#libraries[@]})); then
  PIP_BREAK_SYSTEM_PACKAGES=1 python3 -m pip install "${libraries[@]}"
fi

chmod +x judge
if ! ./judge --version; then
  echo "The judge does not start here. Choose a newer base image, or make the autograder" \
    "on an x86-64 Linux that is no newer than this one." >&2
  exit 1
fi
./judge list --problems problems
