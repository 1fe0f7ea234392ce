# What `make USE_HIP=1` turns on: ROCm takes the place of CUDA's compiler, headers and libraries.
hip_switch := $(lastword $(MAKEFILE_LIST))
MAKEFILE_LIST := $(filter-out $(hip_switch),$(MAKEFILE_LIST))

ifndef HIP_TOOLKIT
include $(dir $(hip_switch))hip.mk
hip_toolkit := $(shell ROCM_PATH='$(ROCM_PATH)' sh '$(dir $(hip_switch))toolkit.sh' '$(dir $(hip_switch)).toolkit')
ifeq ($(hip_toolkit),)
$(error USE_HIP=1 needs ROCm)
endif
# Make cannot pass on a full path that has a space.
HIP_TOOLKIT := $(if $(word 2,$(hip_toolkit)),$(dir $(hip_switch)).toolkit,$(hip_toolkit))
HIP_NVCC := $(HIP_TOOLKIT)/bin/nvcc
export CUDA_HOME := $(HIP_TOOLKIT)
export CUDA_PATH := $(HIP_TOOLKIT)
export PATH := $(hip_toolkit)/bin:$(PATH)

# These reach the host's compiler and linker. The last is for clang, where gcc has the toolkit's stdc-predef.h.
export CPATH := $(hip_support)/include:$(hip_toolkit)/include$(if $(CPATH),:$(CPATH))
export LIBRARY_PATH := $(hip_toolkit)/lib$(if $(LIBRARY_PATH),:$(LIBRARY_PATH))
CCC_OVERRIDE_OPTIONS ?= \#
export CCC_OVERRIDE_OPTIONS += ^-D__HIP_PLATFORM_AMD__
endif
