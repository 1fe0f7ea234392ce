cmake_minimum_required(VERSION 3.21)
project(saxpy LANGUAGES CXX CUDA)

set(CMAKE_CUDA_STANDARD 17)

add_executable(saxpy src/main.cu)
target_include_directories(saxpy PRIVATE include)
