#!/usr/bin/env bash
# Fuzzes one target: run.sh TARGET [SECONDS] [LIBFUZZER FLAGS]. Needs `cargo install cargo-fuzz`.
# Panics are kept in artifacts/TARGET, each kind once, beside their messages.
set -euo pipefail
cd "$(dirname "$0")"
target=$1 seconds=${2:-600}
shift $(($# < 2 ? $# : 2))
mkdir -p "corpus/$target" "artifacts/$target"

# Seeds: those kept here, and each case of the file tests at each stage that `ir-opt` can give.
opt() { cargo run -q --manifest-path ../Cargo.toml --bin test-opt -- "$@" 2>/dev/null || true; }
if [[ $target =~ ^(ir|calico|story|json|llvm)$ && -z $(ls "corpus/$target") ]]; then
    cases=$(mktemp -d) && trap 'rm -r "$cases"' EXIT
    for file in $(find ../ir ../../book/examples -name '*.ir'); do
        csplit -sz -f "$cases/$(cksum <<<"$file" | cut -d' ' -f1)-" "$file" '/^\/\/ -----/' '{*}'
    done
    for file in seeds/md/*; do
        passes=()
        for pass in --cmdsyntax --vnparse --vncodegen --renpy-codegen; do
            passes+=("$pass")
            opt --md "$file" --searchpath assets "${passes[@]}" -o "$cases/${file##*/}$pass"
        done
    done
    for file in seeds/llvm/*; do opt --from-llvm "$file" -o "$cases/${file##*/}"; done
    for file in "$cases"/*; do
        case $target in
        ir | calico | story) cp "$file" "corpus/$target" ;;
        json) opt "$file" --allow-unregistered-dialect --searchpath assets --json-export "corpus/json/${file##*/}" ;;
        llvm) opt "$file" --to-llvm "corpus/llvm/${file##*/}" ;;
        esac
    done
fi

# The dictionary is the short string literals of the code under test.
case $target in
ir) sources=(ir/src/formats/text) ;;
dialect) sources=(ir/src/loading ir-macros/format/src) ;;
json) sources=(ir/src/formats) ;;
rules) sources=(ir/src/rewrite/rules dialects/src/calico/ir/ops dialects/src/standard/arith) ;;
llvm) sources=(dialects/src/calico/llvm) ;;
calico) sources=(dialects/src/calico/ir/ops) ;;
docx | odf) sources=("dialects/src/story/input/read/$target") ;;
story) sources=(dialects/src/story/{input,vnast,vnmodel,renpy}/ops.rs) ;;
*) sources=(dialects/src/story/vnast/{vocabulary.rs,parse} dialects/src/story/input/{command.pest,read/markdown}) ;;
esac
(cd ../.. && grep -rhoP '"[^"\\]*"' "${sources[@]}") | tr -d '"' | tr ' /' '\n' | sort -u |
    perl -ne 'chomp; printf "\"%s\"\n", s/./sprintf "\\x%02x", ord $&/ger if /^.{1,32}$/' >"corpus/$target.dict"

# Tracing comparisons would halve the speed, and the dictionary knows what they would find.
# Hash seeds differ between runs of one input, so counts of hits are noise, and weighing them takes most of the time.
folders=("corpus/$target")
for folder in "seeds/$target" "regressions/$target"; do [[ ! -d $folder ]] || folders+=("$folder"); done
export IRLOOM_FINDINGS=artifacts/$target
cargo fuzz run --fuzz-dir . -O -s none --no-trace-compares --codegen-units 32 "$target" "${folders[@]}" -- \
    -dict="corpus/$target.dict" -max_total_time="$seconds" -max_len=4096 -timeout=20 -close_fd_mask=1 \
    -entropic=0 -use_counters=0 "$@"
