gantry_program(gantry-cuda-server LINK gantry_cuda_server gantry_cuda_record)
