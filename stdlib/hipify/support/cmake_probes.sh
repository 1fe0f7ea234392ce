# Answers the questions by which CMake gets to know a CUDA compiler. The toolkit's nvcc reads this before any other work.

# CMake goes on using this compiler when the switch is turned off.
if grep -qsiE '^USE_HIP:[A-Z]+=(off|0|no?|false)$' "$toolkit/../CMakeCache.txt"; then
  echo "This build folder is for AMD's GPUs. Without USE_HIP, make a new one." >&2
  exit 1
fi

# The host's compiler builds CMake's two test programs. It also links the project's, as it does after NVIDIA's nvcc.
build_probe() {
  host=${CUDAHOSTCXX:-${CXX:-c++}} source= output=a.out step= previous=
  for argument; do
    case $previous in -o) output=$argument ;; -ccbin) host=$argument ;; esac
    case $argument in *.cu) source=$argument ;; -c) step=-c ;; -ccbin=*) host=${argument#*=} ;; esac
    previous=$argument
  done
  release=$(sh "$hip_support/nvcc" --version | sed -n 's/.*, V//p')
  minor=${release#*.}
  echo "#\$ PATH=$PATH"
  echo "#\$ INCLUDES=\"-I$toolkit/include\""
  echo "#\$ LIBRARIES=\"-L$toolkit/lib\""
  echo "#\$ cicc -arch compute_80"
  echo "#\$ ${host#*ccache } \"-L$toolkit/lib\" -lcudadevrt -lcudart_static -lrt -lpthread -ldl"

  # The second program asks for the machine's GPU, for `native`. NVIDIA's architectures are ignored, so any will do.
  mkdir -p "$toolkit/probe"
  printf '%s\n' 'enum { cudaSuccess }; struct cudaDeviceProp { int major, minor; };' \
    'inline int cudaGetDeviceCount(int* count) { *count = 1; return 0; }' \
    'inline int cudaGetDeviceProperties(cudaDeviceProp* gpu, int) { gpu->major = 8; gpu->minor = 0; return 0; }' > "$toolkit/probe/cuda_runtime.h"
  unset CPATH
  exec $host -x c++ "-I$toolkit/probe" -D__CUDACC__ -D__NVCC__ "-D__CUDACC_VER_MAJOR__=${release%%.*}" \
    "-D__CUDACC_VER_MINOR__=${minor%.*}" "-D__CUDACC_VER_BUILD__=${release##*.}" $step "$source" -o "$output"
}

case " $* " in
  " --version ") echo "This takes the place of nvcc: NVIDIA (R) Cuda compiler driver" ;;
  *" __cmake_determine_cuda "*) echo "#\$ TOP=$toolkit" >&2; exit 1 ;;
  *CMakeCUDACompilerId.cu\ * | *CMakeCUDACompilerABI.cu\ *) build_probe "$@" ;;
esac
