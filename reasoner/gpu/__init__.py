"""The tensor back end, on CUDA or the CPU: scorers, kernels, training, the atomic tensor."""
