gantry_replacement(gantry_cufft NAME cufft VERSION 12 OF "${GANTRY_CUDA_STUBS}/libcufft.so"
  REFUSAL 16 # CUFFT_NOT_SUPPORTED
  LINK gantry_cudart)
