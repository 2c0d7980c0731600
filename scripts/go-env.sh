# shellcheck shell=bash
# Puts Go on PATH, with one set of flags for every build, so that they all share what is compiled.

PATH=$PATH:$(scripts/tools go)
# A new machine compiles the standard library too. These make that quicker.
export CGO_ENABLED=0 GOGC=400 GOFLAGS="${GOFLAGS-} -trimpath '-gcflags=all=-N -l -dwarf=false'"
