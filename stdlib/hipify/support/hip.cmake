# Finds ROCm and chooses the GPUs, before CMake enables HIP. `-DCMAKE_HIP_ARCHITECTURES=gfx90a` chooses others.
# A port of a project that used FindCUDA has a FindHIP.cmake here.
list(INSERT CMAKE_MODULE_PATH 0 "${CMAKE_CURRENT_LIST_DIR}")
find_program(HIPCONFIG hipconfig HINTS "${ROCM_PATH}/bin" "$ENV{ROCM_PATH}/bin" PATHS /opt/rocm/bin)
if(HIPCONFIG)
  execute_process(COMMAND "${HIPCONFIG}" --rocmpath OUTPUT_VARIABLE hip_rocm OUTPUT_STRIP_TRAILING_WHITESPACE)
  execute_process(COMMAND "${HIPCONFIG}" --hipclangpath OUTPUT_VARIABLE hip_clang OUTPUT_STRIP_TRAILING_WHITESPACE)
  file(GLOB hip_modules "${hip_rocm}/lib/cmake/hip" "${hip_rocm}/lib/*/cmake/hip")
  list(APPEND CMAKE_PREFIX_PATH "${hip_rocm}")
  list(APPEND CMAKE_MODULE_PATH ${hip_modules})
  set(HIP_CLANG_PATH "${hip_clang}" CACHE PATH "The folder of HIP's clang")
  if(NOT EXISTS "${hip_rocm}/bin/hipcc_cmake_linker_helper")
    # Debian lacks the script that FindHIP links with. Its first argument is clang's folder, which `-B` takes.
    set(HIP_HIPCC_CMAKE_LINKER_HELPER "${hip_rocm}/bin/hipcc -B")
  endif()
  if(NOT DEFINED CMAKE_HIP_COMPILER AND NOT DEFINED ENV{HIPCXX} AND EXISTS "${hip_clang}/clang++")
    set(CMAKE_HIP_COMPILER "${hip_clang}/clang++" CACHE FILEPATH "HIP's compiler")
  endif()
endif()

if(NOT CMAKE_HIP_ARCHITECTURES)
  # The GPUs that this port is for. With none, it is for this machine's.
  set(hip_gpus "@GPUS@")
  if(NOT "$ENV{HIP_ARCHITECTURES}" STREQUAL "")
    set(hip_gpus "$ENV{HIP_ARCHITECTURES}")
  endif()
  if(NOT hip_gpus OR hip_gpus STREQUAL "native")
    execute_process(COMMAND "${hip_rocm}/bin/rocm_agent_enumerator" OUTPUT_VARIABLE hip_gpus ERROR_QUIET)
    string(REPLACE "gfx000" "" hip_gpus "${hip_gpus}")
  endif()
  string(REGEX MATCHALL "[^,; \r\n]+" hip_gpus "${hip_gpus}")
  if(NOT hip_gpus)
    set(hip_gpus @FALLBACK_GPU@)
    message(STATUS "No AMD GPU here, so this build is for ${hip_gpus}. CMAKE_HIP_ARCHITECTURES chooses others.")
  endif()
  list(REMOVE_DUPLICATES hip_gpus)
  set(CMAKE_HIP_ARCHITECTURES "${hip_gpus}" CACHE STRING "The GPUs to build for" FORCE)
endif()

# What nvcc accepts, and clang would refuse or warn about.
set(hip_flags @FORGIVING@)
add_compile_options("$<$<COMPILE_LANGUAGE:HIP>:${hip_flags}>")
# In the host's pass nvcc ignores what device functions call, which may differ there through `__CUDA_ARCH__`.
add_compile_options("$<$<COMPILE_LANGUAGE:HIP>:SHELL:-Xarch_host -fgpu-defer-diag>")
# A target with no HIP_STANDARD takes its CXX_STANDARD. ROCm 7's libraries and the support headers need C++17.
set(hip_is_old "$<AND:$<STREQUAL:$<TARGET_PROPERTY:HIP_STANDARD>,>,$<IN_LIST:$<TARGET_PROPERTY:CXX_STANDARD>,98$<SEMICOLON>11$<SEMICOLON>14>>")
add_compile_options("$<$<AND:$<COMPILE_LANGUAGE:HIP>,${hip_is_old}>:-std=gnu++17>")
# clang's OpenMP code needs LLVM's runtime, which also serves gcc's. It comes first, or thread numbers would be wrong.
find_library(HIP_OPENMP_LIBRARY omp HINTS "${hip_clang}/../lib")
if(HIP_OPENMP_LIBRARY)
  get_filename_component(hip_openmp "${HIP_OPENMP_LIBRARY}" DIRECTORY)
  set(hip_openmp "-Wl,--push-state,--no-as-needed,${HIP_OPENMP_LIBRARY},--pop-state,-rpath,${hip_openmp}")
  add_link_options("$<$<TARGET_EXISTS:OpenMP::OpenMP_CXX>:${hip_openmp}>")
endif()
# Without this, the host's compiler cannot read HIP's headers.
add_definitions(-D__HIP_PLATFORM_AMD__)

# ROCm's packages and the macros of FindHIP have variables of their own.
set(GPU_TARGETS "${CMAKE_HIP_ARCHITECTURES}")
foreach(hip_gpu IN LISTS CMAKE_HIP_ARCHITECTURES)
  list(APPEND hip_flags "--offload-arch=${hip_gpu}")
endforeach()
set(HIP_CLANG_FLAGS "${hip_flags}" CACHE STRING "The flags for hip_add_executable and hip_add_library" FORCE)
