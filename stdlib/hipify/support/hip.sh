# What a shell script needs to build with ROCm. The script sets `hip_support` to this folder first.
if [ -z "${ROCM_PATH:-}" ]; then
  ROCM_PATH=$(hipconfig --rocmpath 2> /dev/null) || ROCM_PATH=/opt/rocm
fi
: "${CUDA_HOME:=$ROCM_PATH}" "${CUDA_PATH:=$ROCM_PATH}"

# `nvcc` is the stand-in that runs HIP's compiler.
HIP_NVCC=$hip_support/nvcc
export PATH="$hip_support:$PATH"

# With these, every compiler finds ROCm's headers and libraries.
if [ "$ROCM_PATH" != /usr ]; then
  export ROCM_PATH CPATH="${CPATH:+$CPATH:}$ROCM_PATH/include" LIBRARY_PATH="${LIBRARY_PATH:+$LIBRARY_PATH:}$ROCM_PATH/lib"
fi
