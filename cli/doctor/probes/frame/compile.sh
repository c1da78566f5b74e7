#!/usr/bin/env bash
# Writes spirv.h from the shaders beside it. That is committed, so the build needs no compiler of
# shaders. This needs glslang, SPIRV-Tools and a little-endian machine.
set -euo pipefail
cd "$(dirname "$0")"
binary=$(mktemp)
trap 'rm -f "$binary"' EXIT

{
    printf '/* Made by compile.sh. */\n#include <stdint.h>\n\n// clang-format off\n'
    for shader in draw.vert draw.frag dispatch.comp; do
        glslangValidator --quiet -V -o "$binary" "$shader"
        spirv-opt -O --strip-debug -o "$binary" "$binary"
        echo "static const uint32_t ${shader/./_}[] = {"
        od -A n -v -t x4 -w32 "$binary" | sed -E 's/ (\w+)/ 0x\1,/g; s/^/   /'
        echo '};'
    done
    echo '// clang-format on'
} >spirv.h
