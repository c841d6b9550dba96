// Each forwarded call of the CUDA runtime, described once. From this list come the declarations of
// the client's functions (with the parameters in NVIDIA's header), the symbols that the library
// exports, the answer to whether a program can be forwarded, and the table in docs/cuda-calls.md.
#pragma once

// CALL(symbol, function, way, note) gives CUDA's error code and sets the thread's last error.
// PLAIN(symbol, function, way, note) is exported as it is. The ways are those of supported.h.
// clang-format off
#define GANTRY_RUNTIME_CALLS(CALL, PLAIN)                                                          \
  PLAIN(cudaGetLastError, get_last_error, kLocal, "")                                              \
  PLAIN(cudaPeekAtLastError, peek_at_last_error, kLocal, "")                                       \
  PLAIN(cudaGetErrorName, error_name, kLocal, "")                                                  \
  PLAIN(cudaGetErrorString, error_string, kLocal, "Rare errors are worded after their names")      \
  CALL(cudaRuntimeGetVersion, runtime_version, kLocal, "")                                         \
  CALL(cudaDriverGetVersion, driver_version, kCached, "")                                          \
  CALL(cudaGetDeviceCount, count_devices, kLocal, "")                                              \
  CALL(cudaGetDevice, get_device, kLocal, "")                                                      \
  CALL(cudaSetDevice, set_device, kCached, "")                                                     \
  CALL(cudaInitDevice, init_device, kCached, "")                                                   \
  CALL(cudaChooseDevice, choose_device, kCached, "By compute capability and memory")               \
  CALL(cudaGetDeviceProperties, device_properties, kCached, "What is not forwarded reads as 0")    \
  CALL(cudaDeviceGetAttribute, device_attribute, kCached, "What is not forwarded reads as 0")      \
  CALL(cudaDeviceGetPCIBusId, pci_bus_id, kCached, "")                                             \
  CALL(cudaDeviceGetStreamPriorityRange, priority_range, kCached, "")                              \
  CALL(cudaSetDeviceFlags, set_device_flags, kLocal, "How a thread waits does not change")         \
  CALL(cudaGetDeviceFlags, get_device_flags, kLocal, "")                                           \
  CALL(cudaDeviceSetLimit, set_limit, kWaits, "The heap counts against the memory limit")          \
  CALL(cudaDeviceGetLimit, get_limit, kWaits, "")                                                  \
  CALL(cudaDeviceSetCacheConfig, set_cache_config, kBatched, "")                                   \
  CALL(cudaDeviceGetCacheConfig, get_cache_config, kLocal, "")                                     \
  CALL(cudaDeviceCanAccessPeer, can_access_peer, kLocal, "Always no")                              \
  CALL(cudaDeviceEnablePeerAccess, enable_peer_access, kLocal, "Fails as for GPUs that are no peers") \
  CALL(cudaDeviceDisablePeerAccess, disable_peer_access, kLocal, "Fails as for GPUs that are no peers") \
  CALL(cudaDeviceSynchronize, synchronize_device, kWaits, "")                                      \
  CALL(cudaDeviceReset, reset_device, kWaits, "")                                                  \
  CALL(cudaProfilerStart, start_profiler, kBatched, "")                                            \
  CALL(cudaProfilerStop, stop_profiler, kBatched, "")                                              \
  CALL(cudaMalloc, allocate, kWaits, "")                                                           \
  CALL(cudaMallocPitch, allocate_pitched, kWaits, "")                                              \
  CALL(cudaMalloc3D, allocate_3d, kWaits, "")                                                      \
  CALL(cudaFree, free_memory, kWaits, "")                                                          \
  CALL(cudaMemGetInfo, memory_info, kWaits, "Within the memory limit")                             \
  CALL(cudaPointerGetAttributes, pointer_attributes, kLocal, "")                                   \
  CALL(cudaMallocAsync, allocate_async, kCached, "Reuses what the same stream has freed")          \
  CALL(cudaMallocFromPoolAsync, allocate_from_pool, kCached, "The default pool only")              \
  CALL(cudaFreeAsync, free_async, kLocal, "")                                                      \
  CALL(cudaDeviceGetDefaultMemPool, default_pool, kLocal, "")                                      \
  CALL(cudaDeviceGetMemPool, current_pool, kLocal, "")                                             \
  CALL(cudaMemPoolSetAttribute, set_pool_attribute, kLocal, "The release threshold")               \
  CALL(cudaMemPoolGetAttribute, get_pool_attribute, kLocal, "The release threshold and current use") \
  CALL(cudaMemPoolTrimTo, trim_pool, kWaits, "")                                                   \
  CALL(cudaMallocHost, allocate_host, kLocal, "For copies: kernels cannot reach it")               \
  CALL(cudaHostAlloc, allocate_host_with_flags, kLocal, "For copies: kernels cannot reach it")     \
  CALL(cudaHostRegister, register_host, kLocal, "For copies: kernels cannot reach it")             \
  CALL(cudaHostGetFlags, host_flags, kLocal, "")                                                   \
  CALL(cudaFreeHost, free_host, kLocal, "Waits while copies or callbacks are under way")           \
  CALL(cudaHostUnregister, unregister_host, kLocal, "Waits while copies or callbacks are under way") \
  CALL(cudaMemcpy, copy_1d, kCopy, "")                                                             \
  CALL(cudaMemcpyAsync, copy_1d_async, kCopy, "")                                                  \
  CALL(cudaMemcpy2D, copy_2d, kCopy, "")                                                           \
  CALL(cudaMemcpy2DAsync, copy_2d_async, kCopy, "")                                                \
  CALL(cudaMemcpy3D, copy_3d, kCopy, "")                                                           \
  CALL(cudaMemcpy3DAsync, copy_3d_async, kCopy, "")                                                \
  CALL(cudaMemcpyPeer, copy_peer, kCopy, "")                                                       \
  CALL(cudaMemcpyPeerAsync, copy_peer_async, kCopy, "")                                            \
  CALL(cudaMemcpy3DPeer, copy_3d_peer, kCopy, "")                                                  \
  CALL(cudaMemcpy3DPeerAsync, copy_3d_peer_async, kCopy, "")                                       \
  CALL(cudaMemcpyToSymbol, copy_to_symbol, kCopy, "")                                              \
  CALL(cudaMemcpyToSymbolAsync, copy_to_symbol_async, kCopy, "")                                   \
  CALL(cudaMemcpyFromSymbol, copy_from_symbol, kCopy, "")                                          \
  CALL(cudaMemcpyFromSymbolAsync, copy_from_symbol_async, kCopy, "")                               \
  CALL(cudaMemcpyToArray, copy_to_array, kCopy, "")                                                \
  CALL(cudaMemcpyToArrayAsync, copy_to_array_async, kCopy, "")                                     \
  CALL(cudaMemcpyFromArray, copy_from_array, kCopy, "")                                            \
  CALL(cudaMemcpyFromArrayAsync, copy_from_array_async, kCopy, "")                                 \
  CALL(cudaMemcpy2DToArray, copy_2d_to_array, kCopy, "")                                           \
  CALL(cudaMemcpy2DToArrayAsync, copy_2d_to_array_async, kCopy, "")                                \
  CALL(cudaMemcpy2DFromArray, copy_2d_from_array, kCopy, "")                                       \
  CALL(cudaMemcpy2DFromArrayAsync, copy_2d_from_array_async, kCopy, "")                            \
  CALL(cudaMemcpy2DArrayToArray, copy_between_arrays, kCopy, "")                                   \
  CALL(cudaMemset, fill_1d, kBatched, "")                                                          \
  CALL(cudaMemsetAsync, fill_1d_async, kBatched, "")                                               \
  CALL(cudaMemset2D, fill_2d, kBatched, "")                                                        \
  CALL(cudaMemset2DAsync, fill_2d_async, kBatched, "")                                             \
  CALL(cudaMemset3D, fill_3d, kBatched, "")                                                        \
  CALL(cudaMemset3DAsync, fill_3d_async, kBatched, "")                                             \
  CALL(cudaGetSymbolAddress, symbol_address, kCached, "")                                          \
  CALL(cudaGetSymbolSize, symbol_size, kCached, "")                                                \
  CALL(cudaStreamCreate, create_stream, kBatched, "")                                              \
  CALL(cudaStreamCreateWithFlags, create_stream_with_flags, kBatched, "")                          \
  CALL(cudaStreamCreateWithPriority, create_stream_with_priority, kBatched, "")                    \
  CALL(cudaStreamDestroy, destroy_stream, kBatched, "")                                            \
  CALL(cudaStreamGetFlags, stream_flags, kLocal, "")                                               \
  CALL(cudaStreamGetPriority, stream_priority, kLocal, "")                                         \
  CALL(cudaStreamGetDevice, stream_device, kLocal, "")                                             \
  CALL(cudaStreamGetId, stream_id, kLocal, "")                                                     \
  CALL(cudaStreamIsCapturing, is_capturing, kLocal, "Always no")                                   \
  CALL(cudaStreamSynchronize, synchronize_stream, kWaits, "")                                      \
  CALL(cudaStreamQuery, query_stream, kWaits, "")                                                  \
  CALL(cudaStreamWaitEvent, follow_event, kBatched, "Waits for an event of another device")        \
  CALL(cudaStreamAddCallback, add_callback, kBatched, "")                                          \
  CALL(cudaLaunchHostFunc, launch_host_function, kBatched, "")                                     \
  CALL(cudaEventCreate, create_event, kBatched, "")                                                \
  CALL(cudaEventCreateWithFlags, create_event_with_flags, kBatched, "")                            \
  CALL(cudaEventDestroy, destroy_event, kBatched, "")                                              \
  CALL(cudaEventRecord, record_event, kBatched, "")                                                \
  CALL(cudaEventRecordWithFlags, record_event_with_flags, kBatched, "")                            \
  CALL(cudaEventSynchronize, synchronize_event, kWaits, "")                                        \
  CALL(cudaEventQuery, query_event, kWaits, "")                                                    \
  CALL(cudaEventElapsedTime, time_events, kWaits, "")                                              \
  CALL(cudaLaunchKernel, launch_kernel, kBatched, "And `<<< >>>`. A kernel's first use waits")     \
  CALL(cudaLaunchCooperativeKernel, launch_cooperative, kBatched, "")                              \
  CALL(cudaLaunchKernelExC, launch_with_attributes, kBatched, "Attributes without events or addresses") \
  CALL(cudaGetKernel, get_kernel, kLocal, "")                                                      \
  CALL(cudaFuncGetName, kernel_name, kLocal, "")                                                   \
  CALL(cudaFuncGetParamInfo, kernel_parameter, kCached, "")                                        \
  CALL(cudaFuncGetAttributes, kernel_attributes, kCached, "")                                      \
  CALL(cudaFuncSetAttribute, set_kernel_attribute, kCached, "")                                    \
  CALL(cudaFuncSetCacheConfig, set_kernel_cache_config, kBatched, "")                              \
  CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessor, resident_blocks, kCached, "")                \
  CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, resident_blocks_with_flags, kCached, "") \
  CALL(cudaOccupancyAvailableDynamicSMemPerBlock, available_shared_memory, kWaits, "")             \
  PLAIN(cudaCreateChannelDesc, create_channel, kLocal, "")                                         \
  CALL(cudaMallocArray, allocate_array, kWaits, "Integer and floating-point formats")              \
  CALL(cudaMalloc3DArray, allocate_3d_array, kWaits, "Also layered arrays and cube maps")          \
  CALL(cudaFreeArray, free_array, kWaits, "")                                                      \
  CALL(cudaArrayGetInfo, array_info, kLocal, "")                                                   \
  CALL(cudaGetChannelDesc, array_channel, kLocal, "")                                              \
  CALL(cudaCreateTextureObject, create_texture, kWaits, "Without mipmaps or views")                \
  CALL(cudaDestroyTextureObject, destroy_texture, kBatched, "")                                    \
  CALL(cudaGetTextureObjectResourceDesc, texture_resource, kLocal, "")                             \
  CALL(cudaGetTextureObjectTextureDesc, texture_settings, kLocal, "")                              \
  CALL(cudaCreateSurfaceObject, create_surface, kWaits, "")                                        \
  CALL(cudaDestroySurfaceObject, destroy_surface, kBatched, "")                                    \
  CALL(cudaGetSurfaceObjectResourceDesc, surface_resource, kLocal, "")

// What the code that nvcc generates calls. Users never see these, so the docs leave them out.
#define GANTRY_COMPILER_CALLS(CALL, PLAIN)                                                         \
  PLAIN(__cudaRegisterFatBinary, register_module, kLocal, "")                                      \
  PLAIN(__cudaRegisterFatBinaryEnd, finish_module, kLocal, "")                                     \
  PLAIN(__cudaUnregisterFatBinary, unregister_module, kLocal, "")                                  \
  PLAIN(__cudaRegisterFunction, register_kernel, kLocal, "")                                       \
  PLAIN(__cudaRegisterVar, register_variable, kLocal, "")                                          \
  PLAIN(__cudaInitModule, init_module, kLocal, "")                                                 \
  PLAIN(__cudaPushCallConfiguration, push_configuration, kLocal, "")                               \
  CALL(__cudaPopCallConfiguration, pop_configuration, kLocal, "")                                  \
  CALL(__cudaGetKernel, get_launched_kernel, kLocal, "")                                           \
  CALL(__cudaLaunchKernel, launch_handle, kBatched, "")
// clang-format on
