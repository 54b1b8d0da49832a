#!/bin/sh
# Runs `plan-to-pr batch` in this checkout. It plans and executes, and never approves.
# Cron does not read your shell's profile: keep keys in the checkout's ignored .env.
cd "$(dirname "$0")/.." || exit 2
PATH=<< path >>
export PATH

# Add --requests FILE, or --label NAME, to plan new requests.
plan-to-pr batch "$@"
code=$?
plan-to-pr clean >/dev/null
exit "$code"
