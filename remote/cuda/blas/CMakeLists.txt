gantry_replacement(gantry_cublas NAME cublas VERSION 13 OF "${GANTRY_CUDA_STUBS}/libcublas.so"
  REFUSAL 15 # CUBLAS_STATUS_NOT_SUPPORTED
  LINK gantry_cudart)
