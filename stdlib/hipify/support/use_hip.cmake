# What `cmake -DUSE_HIP=ON` turns on: ROCm takes the place of CUDA's compiler, headers and libraries.
# CMake's CUDA language, FindCUDAToolkit and FindCUDA then work as they do for NVIDIA.
if(HIP_TOOLKIT)
  return()
endif()
set(HIP_TOOLKIT "${CMAKE_BINARY_DIR}/hip_toolkit")
set(hip_nvcc "${HIP_TOOLKIT}/bin/nvcc")

# CMake never chooses a build folder's compiler twice.
file(GLOB hip_chosen "${CMAKE_BINARY_DIR}/CMakeFiles/*/CMakeCUDACompiler.cmake")
if(hip_chosen AND NOT EXISTS "${hip_nvcc}")
  message(FATAL_ERROR "This build folder is for NVIDIA's GPUs. Give USE_HIP a new one.")
endif()

set(ROCM_PATH "$ENV{ROCM_PATH}" CACHE PATH "ROCm's folder. Without one, hipconfig says where it is")
set(CMAKE_HIP_ARCHITECTURES "$ENV{HIP_ARCHITECTURES}" CACHE STRING "The GPUs to build for, such as gfx90a")
execute_process(
  COMMAND env "ROCM_PATH=${ROCM_PATH}" sh "${CMAKE_CURRENT_LIST_DIR}/toolkit.sh" "${HIP_TOOLKIT}"
  RESULT_VARIABLE hip_failed OUTPUT_QUIET)
if(hip_failed)
  message(FATAL_ERROR "USE_HIP needs ROCm")
endif()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${CMAKE_CURRENT_LIST_DIR}/toolkit.sh")
string(REGEX REPLACE "[^A-Za-z0-9:+-]+" "," hip_gpus "${CMAKE_HIP_ARCHITECTURES}")
file(WRITE "${HIP_TOOLKIT}/settings.sh" "export HIP_ARCHITECTURES=${hip_gpus}\n. \"$hip_support/cmake_probes.sh\"\n")

# Every way in which a project looks for CUDA leads to the toolkit.
macro(hip_lead name path)
  set(${name} "${path}" CACHE PATH "Set by USE_HIP" FORCE)
  set(${name} "${path}")
endmacro()
hip_lead(CMAKE_CUDA_COMPILER "${hip_nvcc}")
hip_lead(CUDA_TOOLKIT_ROOT_DIR "${HIP_TOOLKIT}")
set(ENV{CUDA_HOME} "${HIP_TOOLKIT}")
set(ENV{CUDA_PATH} "${HIP_TOOLKIT}")
set(ENV{PATH} "${HIP_TOOLKIT}/bin:$ENV{PATH}")
set(CMAKE_PREFIX_PATH "${HIP_TOOLKIT}" ${CMAKE_PREFIX_PATH})

# For the host's compiler and linker, and ahead of any CUDA that the project names.
file(STRINGS "${HIP_TOOLKIT}/rocm_path" hip_rocm ENCODING UTF-8)
message(STATUS "USE_HIP: ROCm in ${hip_rocm} takes the place of CUDA. CMake calls its compiler NVIDIA's.")
if(NOT hip_rocm STREQUAL "/usr")
  include_directories(SYSTEM "${hip_rocm}/include")
  list(APPEND CMAKE_BUILD_RPATH "${hip_rocm}/lib")
endif()
include_directories(BEFORE "${CMAKE_CURRENT_LIST_DIR}/include")
link_directories(BEFORE "${HIP_TOOLKIT}/lib")
# clang's OpenMP runtime must come before gcc's, which FindOpenMP links by its path.
execute_process(COMMAND "${hip_nvcc}" --openmp-runtime OUTPUT_VARIABLE hip_openmp OUTPUT_STRIP_TRAILING_WHITESPACE)
if(hip_openmp MATCHES "^-Wl,(.*)" AND NOT CMAKE_VERSION VERSION_LESS 3.18)
  string(REPLACE "," " " hip_openmp "LINKER:SHELL:--push-state,--no-as-needed,${CMAKE_MATCH_1},--pop-state")
  add_link_options("$<$<TARGET_EXISTS:OpenMP::OpenMP_CXX>:$<HOST_LINK:${hip_openmp}>>")
endif()
# The second definition has everything built again for other GPUs.
string(MAKE_C_IDENTIFIER "HIP_BUILD_FOR_${hip_gpus}" hip_choice)
add_definitions(-D__HIP_PLATFORM_AMD__ -D${hip_choice})
