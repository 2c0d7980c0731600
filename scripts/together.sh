# shellcheck shell=bash

# Runs the named functions at once, so that one compiles while another downloads. Fails if any does.
together() {
  local job jobs=() failed=0
  for job in "$@"; do
    "$job" &
    jobs+=($!)
  done
  for job in "${jobs[@]}"; do wait "$job" || failed=1; done
  return "$failed"
}
