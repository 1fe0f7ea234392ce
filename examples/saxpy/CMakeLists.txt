cmake_minimum_required(VERSION 3.21)
project(saxpy LANGUAGES CXX CUDA)

find_package(CUDAToolkit REQUIRED)

set(CMAKE_CUDA_STANDARD 17)

add_executable(saxpy src/main.cu)
target_include_directories(saxpy PRIVATE include)
target_compile_options(saxpy PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-lineinfo>)

add_executable(devices src/devices.cpp)
target_include_directories(devices PRIVATE include)
target_link_libraries(devices PRIVATE CUDA::cudart)
