# ROCm's FindHIP module, with what FindCUDA's macros did and its own do not.
# They compile through the stand-in for nvcc, and link device code if HIP_SEPARABLE_COMPILATION is on.
set(hip_module_path ${CMAKE_MODULE_PATH})
list(REMOVE_ITEM hip_module_path "${CMAKE_CURRENT_LIST_DIR}")
find_file(HIP_ROCM_MODULE FindHIP.cmake PATHS ${hip_module_path} NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
if(NOT HIP_ROCM_MODULE)
  include(FindPackageHandleStandardArgs)
  find_package_handle_standard_args(HIP REQUIRED_VARS HIP_ROCM_MODULE)
  return()
endif()
include("${HIP_ROCM_MODULE}")
set(HIP_NVCC "${CMAKE_CURRENT_LIST_DIR}/nvcc" CACHE INTERNAL "")

# The stand-in translates the flags that the project assembles from variables.
macro(hip_use_stand_in)
  set(HIP_HIPCC_EXECUTABLE "${HIP_NVCC}")
  # An object may end up in a shared library, and the host's code is optimised, as hipcc has it.
  list(INSERT HIP_HIPCC_FLAGS 0 -fPIC -O3)
  if(HIP_SEPARABLE_COMPILATION)
    list(APPEND HIP_HIPCC_FLAGS -rdc=true)
  endif()
endmacro()

# With the object that this adds, any linker can link the target.
function(hip_link_device_code target)
  get_property(objects TARGET ${target} PROPERTY SOURCES)
  list(FILTER objects INCLUDE REGEX "_generated_.*\\.o$")
  if(HIP_SEPARABLE_COMPILATION AND objects)
    set(linked "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/${target}_device_link.o")
    add_custom_command(OUTPUT "${linked}" DEPENDS ${objects} VERBATIM
      COMMAND "${HIP_NVCC}" -dlink -fPIC ${HIP_CLANG_FLAGS} ${objects} -o "${linked}")
    target_sources(${target} PRIVATE "${linked}")
  endif()
endfunction()

# Once a command is defined again, CMake has the earlier one under a name with `_` before it.
function(HIP_ADD_LIBRARY target)
  hip_use_stand_in()
  _HIP_ADD_LIBRARY(${ARGV})
  hip_link_device_code(${target})
endfunction()

function(HIP_ADD_EXECUTABLE target)
  hip_use_stand_in()
  _HIP_ADD_EXECUTABLE(${ARGV})
  hip_link_device_code(${target})
  # ROCm's macro chooses how to link, for its caller's directory.
  set(CMAKE_HIP_LINK_EXECUTABLE "${CMAKE_HIP_LINK_EXECUTABLE}" PARENT_SCOPE)
endfunction()
