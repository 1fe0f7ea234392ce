# What a Makefile needs to build with ROCm. `make HIP_ARCHITECTURES=gfx90a,gfx1100` chooses the GPUs.
hip_makefile := $(lastword $(MAKEFILE_LIST))
# The Makefile that includes this one may go on to look for its own name there.
MAKEFILE_LIST := $(filter-out $(hip_makefile),$(MAKEFILE_LIST))

ifndef HIP_NVCC
ifndef ROCM_PATH
ROCM_PATH := $(shell hipconfig --rocmpath 2> /dev/null || echo /opt/rocm)
endif
CUDA_HOME ?= $(ROCM_PATH)
CUDA_PATH ?= $(ROCM_PATH)

# The stand-in for nvcc, which runs HIP's compiler. Make cannot pass on a full path that has a space.
hip_support := $(abspath $(dir $(hip_makefile)))
HIP_NVCC := $(if $(word 2,$(hip_support)),$(dir $(hip_makefile))nvcc,$(hip_support)/nvcc)
# clang's OpenMP runtime, for a link by the host's compiler. Code from gcc runs on it too.
HIP_OPENMP = $(shell $(HIP_NVCC) --openmp-runtime)
export PATH := $(hip_support):$(PATH)

# With these, every compiler finds ROCm's headers and libraries.
ifneq ($(ROCM_PATH),/usr)
export ROCM_PATH
export CPATH := $(if $(CPATH),$(CPATH):)$(ROCM_PATH)/include
export LIBRARY_PATH := $(if $(LIBRARY_PATH),$(LIBRARY_PATH):)$(ROCM_PATH)/lib
endif
endif
