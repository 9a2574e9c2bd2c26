NVCCFLAGS = -O2 -arch=sm_52

sum: sum.cu
	nvcc $(NVCCFLAGS) -o $@ sum.cu

check: sum
	test "$$(./sum)" = "sum = 496"
