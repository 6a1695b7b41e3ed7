#!/bin/sh
# Takes the place of a command in a test's line. It is written out under each name that it serves,
# with the path of the real program if there is one.
real=@REAL@
name=${0##*/}
case "$name $1 $2" in
  "sudo "*)
    while [ "${1#-}" != "$1" ]; do shift; done
    exec env "$@"
    ;;
  # A run has no network, so what installs is passed over.
  "pip "* | "pip3 "* | "apt "* | "apt-get "* | "conda "* | python*" -m pip") exit 0 ;;
  "npm install "* | "npm ci "* | "npm i "* | "yarn  " | "yarn install "*) exit 0 ;;
  "curl "* | "wget "*) [ -z "$JUDGE_SETUP" ] || exit 0 ;;
esac
if [ -z "$real" ]; then
  echo "$name" >"$HOME/.judge-lacks"
  echo "$name: command not found" >&2
  exit 127
fi
case "$name $1 $2" in
  "java "*) exec "$real" ${JUDGE_JAVA_SEED:+"$JUDGE_JAVA_SEED"} "$@" ;;
  "node "*) exec "$real" ${JUDGE_NODE_SEED:+"$JUDGE_NODE_SEED"} "$@" ;;
  pytest* | "py.test "*) exec "$real" "${0%/*}/guard.py" -m pytest "$@" ;;
  python*" -m pytest" | python*" -m unittest") exec "$real" "${0%/*}/guard.py" "$@" ;;
  python*)
    case ":$JUDGE_TESTS:" in
      *":${1#./}:"*) [ -z "$1" ] || exec "$real" "${0%/*}/guard.py" "$@" ;;
    esac
    ;;
esac
exec "$real" "$@"
