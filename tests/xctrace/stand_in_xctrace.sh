#!/bin/sh
# Stands in for `xctrace export --input BUNDLE (--toc | --xpath XPATH)`, answering from the exports in the folder
# BUNDLE.answers. There, `crashes` holds how many tables to cut short first, and `refusal` an error to fail with.
set -eu
[ "$1" = export ] && [ "$2" = --input ] || exit 64
answers=$3.answers
echo "$4" >>"$answers/calls"
if [ -f "$answers/refusal" ]; then
  cat "$answers/refusal" >&2
  exit 10
fi
if [ "$4" = --toc ]; then
  exec cat "$answers/toc.xml"
fi
run=$(printf '%s' "$5" | cut -d'"' -f2)
table=$(printf '%s' "$5" | cut -d'"' -f4)
if [ -f "$answers/crashes" ] && [ "$(grep -c xpath "$answers/calls")" -le "$(cat "$answers/crashes")" ]; then
  sed '$d' "$answers/run$run"-*[0-9]-"$table.xml"
  kill -KILL $$
fi
cat "$answers/run$run"-*[0-9]-"$table.xml"
