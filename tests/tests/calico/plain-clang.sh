#!/usr/bin/env bash
# Stands in for clang in workloads.sh, so that its `-O2` workloads are what `clang-22 -O2 -g` emits.
flags=()
for flag; do
    [[ $flag == -fno-vectorize || $flag == -fno-slp-vectorize ]] || flags+=("$flag")
done
exec clang-22 -g "${flags[@]}"
