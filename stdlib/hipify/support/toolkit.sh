# Usage: sh toolkit.sh FOLDER
# Lays out ROCm in FOLDER as a build expects to find CUDA: bin/nvcc, include/ and lib64/. Prints the folder's full path.
set -eu
hip_support=$(CDPATH= cd "$(dirname "$0")" && pwd)
. "$hip_support/hip.sh"
toolkit=$1
[ -x "$ROCM_PATH/bin/hipconfig" ] || { echo "There is no ROCm in $ROCM_PATH. Set ROCM_PATH to its folder." >&2; exit 1; }
# The sources may be read-only.
mkdir -p "$toolkit" 2> /dev/null && [ -w "$toolkit" ] || toolkit=$(mktemp -d)
toolkit=$(CDPATH= cd "$toolkit" && pwd)
mkdir -p "$toolkit/bin" "$toolkit/include" "$toolkit/lib" "$toolkit/nvvm/libdevice"
[ -e "$toolkit/lib64" ] || ln -sn lib "$toolkit/lib64" 2> /dev/null || true

# put FILE LINE...: a file that is up to date keeps its time, and builds that run side by side never see half of one.
put() {
  file=$toolkit/$1 old= new=
  shift
  for line; do new="$new$line|"; done
  if [ -f "$file" ]; then while IFS= read -r line; do old="$old$line|"; done < "$file"; fi
  [ "$old" != "$new" ] || return 0
  printf '%s\n' "$@" > "$file.$$"
  case $1 in '#!'*) chmod +x "$file.$$" ;; esac
  mv -f "$file.$$" "$file"
}
quoted() { printf "'%s'" "$(printf '%s\n' "$1" | sed "s/'/'\\\\''/g")"; }

put .gitignore '*'
put rocm_path "$ROCM_PATH"

# As nvcc does, the compiler gives CUDA's names to device code that includes nothing.
# Once it has compiled for OpenMP, the host's linker must take clang's runtime for gcc's.
put bin/nvcc '#!/bin/sh' \
  "hip_support=$(quoted "$hip_support") toolkit=$(quoted "$toolkit")" \
  "export ROCM_PATH=$(quoted "$ROCM_PATH")" \
  'export CPATH="$hip_support/include:$toolkit/include${CPATH:+:$CPATH}" LIBRARY_PATH="$toolkit/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"' \
  '[ ! -f "$toolkit/settings.sh" ] || . "$toolkit/settings.sh"' \
  'case $* in *-fopenmp*) omp=$(sh "$hip_support/nvcc" --openmp-runtime | cut -s -d, -f2); [ -z "$omp" ] || ln -sf "$omp" "$toolkit/lib/libgomp.so" ;; esac' \
  'exec sh "$hip_support/nvcc" -include hip_first.h "$@"'
names="$hip_support/cuda_to_hip.h"
put include/hip_first.h "#if defined(__HIP__) && __has_include(\"$names\")" "#include \"$names\"" '#endif'

# gcc reads this header before every file, so no Makefile has to pass it the definition.
put include/stdc-predef.h '#pragma GCC system_header' '#ifndef __HIP_PLATFORM_AMD__' '#define __HIP_PLATFORM_AMD__ 1' '#endif' '#include_next <stdc-predef.h>'

# Builds look for these three to see whether CUDA is there, and may look for any header that the sources use.
for header in cuda.h cuda_runtime.h device_functions.h "$hip_support"/include/*.h; do
  header=${header##*/}
  if [ -f "$hip_support/include/$header" ]; then
    put "include/$header" "#include \"$hip_support/include/$header\""
  elif [ "$header" != '*.h' ]; then
    put "include/$header" '#include "hip_first.h"'
  fi
done

# library COUNTERPART NAME...: each NAME becomes a linker script, if the counterpart is installed. Without a counterpart, it links nothing.
library() {
  script='/* ROCm has no counterpart. */'
  if [ -n "$1" ]; then
    for path in "$ROCM_PATH/lib/lib$1.so" "$ROCM_PATH/lib64/lib$1.so" "$ROCM_PATH"/lib/*-linux-gnu/"lib$1.so" ""; do
      [ ! -f "$path" ] || break
    done
    script=${path:+INPUT(\"$path\")}
  fi
  shift
  for name; do
    case $name in *_static* | cudadevrt | culibos) name=lib/lib$name.a ;; *) name=lib/lib$name.so ;; esac
    if [ -n "$script" ]; then put "$name" "$script"; elif [ -f "$toolkit/$name" ]; then rm -f "$toolkit/$name"; fi
  done
}
@LIBRARIES@

echo "$toolkit"
