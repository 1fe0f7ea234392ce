NVCC = nvcc
FLAGS = -O3 -arch=sm_70 -Xcompiler -Wall

sum: sum.cu
	$(NVCC) $(FLAGS) sum.cu -o sum -lcudart
