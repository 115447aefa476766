"""The device back end, on CUDA or the CPU: kernels, scatter, and the atomic tensor."""
