# What `USE_HIP=1 ./script` turns on: ROCm takes the place of CUDA's compiler, headers and libraries.
# The script sets `hip_support` to this folder first.
. "$hip_support/hip.sh"
HIP_TOOLKIT=$(sh "$hip_support/toolkit.sh" "$hip_support/.toolkit") || exit
HIP_NVCC=$HIP_TOOLKIT/bin/nvcc
export USE_HIP CUDA_HOME="$HIP_TOOLKIT" CUDA_PATH="$HIP_TOOLKIT" PATH="$HIP_TOOLKIT/bin:$PATH"

# These reach the host's compiler and linker. The last is for clang, where gcc has the toolkit's stdc-predef.h.
export CPATH="$hip_support/include:$HIP_TOOLKIT/include${CPATH:+:$CPATH}"
export LIBRARY_PATH="$HIP_TOOLKIT/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"
export CCC_OVERRIDE_OPTIONS="${CCC_OVERRIDE_OPTIONS:-#} ^-D__HIP_PLATFORM_AMD__"
