# ROCm's FindHIP module, with what FindCUDA's macros did and its own do not.
# They compile through the stand-in for nvcc, with the host compiler's flags unless HIP_PROPAGATE_HOST_FLAGS is off,
# and link device code if HIP_SEPARABLE_COMPILATION is on.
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

# Puts the flags of the command line `line` at the start of HIP_HIPCC_FLAGS, as flags for nvcc's host compiler.
function(hip_prepend_host_flags line)
  separate_arguments(flags UNIX_COMMAND "${line}")
  # clang would refuse code over warnings that gcc does not give, and gcc cannot link what clang's -flto makes.
  list(FILTER flags EXCLUDE REGEX "^-(W[^p]|Wp[^,]|W$|pedantic|flto|f(no-)?fat-lto|fprofile|ftest-coverage|-?coverage)")
  if(NOT flags)
    return()
  endif()
  execute_process(COMMAND "${HIP_CLANG_PATH}/clang++" "-###" -fsyntax-only ${flags} -x c++ /dev/null ERROR_VARIABLE errors OUTPUT_QUIET)
  string(REGEX MATCHALL "error: un(known|supported) [^\n;]*" errors "${errors}")
  set(quoted "")
  foreach(flag IN LISTS flags)
    string(FIND "${errors}" "'${flag}'" place)
    if(place EQUAL -1)
      string(REPLACE "'" "'\\''" flag "${flag}")
      string(APPEND quoted " '${flag}'")
    else()
      message(STATUS "HIP's compiler lacks ${flag}, so .cu files do not get it")
    endif()
  endforeach()
  # ROCm's macros would evaluate quotes and backslashes again, so the flags go in a file.
  string(MD5 name "${quoted}")
  set(path "${CMAKE_BINARY_DIR}/CMakeFiles/hip_host_flags/${name}")
  file(WRITE "${path}" "${quoted}\n")
  string(REGEX REPLACE "[ ()#]" "\\\\\\0" path "${path}")
  set(HIP_HIPCC_FLAGS "--host-options-file=${path};${HIP_HIPCC_FLAGS}" PARENT_SCOPE)
endfunction()

# The stand-in translates the flags that the project assembles from variables.
macro(hip_use_stand_in)
  set(HIP_HIPCC_EXECUTABLE "${HIP_NVCC}")
  set(hip_host_flags "")
  if(HIP_PROPAGATE_HOST_FLAGS OR NOT DEFINED HIP_PROPAGATE_HOST_FLAGS)
    set(hip_host CXX)
    if(NOT HIP_HOST_COMPILATION_CPP)
      set(hip_host C)
    endif()
    string(TOUPPER "${CMAKE_BUILD_TYPE}" hip_type)
    set(hip_host_flags "${CMAKE_${hip_host}_FLAGS} ${CMAKE_${hip_host}_FLAGS_${hip_type}}")
    hip_prepend_host_flags("${hip_host_flags}")
  endif()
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

# The flags that ask gcc for OpenMP now reach clang too, whose code needs the runtime that hip.cmake has found.
function(hip_link_openmp target)
  if(hip_host_flags MATCHES "-fopenmp" AND HIP_OPENMP_LIBRARY)
    set_property(TARGET ${target} APPEND PROPERTY LINK_OPTIONS "${hip_openmp}")
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_OPTIONS "${hip_openmp}")
  endif()
endfunction()

# Once a command is defined again, CMake has the earlier one under a name with `_` before it.
function(HIP_ADD_LIBRARY target)
  hip_use_stand_in()
  _HIP_ADD_LIBRARY(${ARGV})
  hip_link_openmp(${target})
  hip_link_device_code(${target})
endfunction()

function(HIP_ADD_EXECUTABLE target)
  hip_use_stand_in()
  _HIP_ADD_EXECUTABLE(${ARGV})
  hip_link_openmp(${target})
  hip_link_device_code(${target})
  # ROCm's macro chooses how to link, for its caller's directory.
  set(CMAKE_HIP_LINK_EXECUTABLE "${CMAKE_HIP_LINK_EXECUTABLE}" PARENT_SCOPE)
endfunction()
