// Each forwarded call of cuBLAS and cuFFT, described once, as CALL(symbol, type, roles). The
// replacement libraries, the server's side and the table in docs/cuda-calls.md all come from these
// lists. `roles` has a letter for each parameter, which library_call.h explains.
#pragma once

// clang-format off
#define GANTRY_ONE(CALL, name, roles) CALL(name, decltype(::name), roles)
#define GANTRY_PAIR(CALL, first, second, name, roles) \
  GANTRY_ONE(CALL, cublas##first##name, roles) GANTRY_ONE(CALL, cublas##second##name, roles)
#define GANTRY_REAL(CALL, name, roles) GANTRY_PAIR(CALL, S, D, name, roles)
#define GANTRY_COMPLEX(CALL, name, roles) GANTRY_PAIR(CALL, C, Z, name, roles)
#define GANTRY_ALL(CALL, name, roles) GANTRY_REAL(CALL, name, roles) GANTRY_COMPLEX(CALL, name, roles)

#define GANTRY_BLAS_CALLS(CALL)                                                     \
  GANTRY_ONE(CALL, cublasCreate_v2, "n")                                            \
  GANTRY_ONE(CALL, cublasDestroy_v2, "k")                                           \
  GANTRY_ONE(CALL, cublasGetVersion_v2, "ho")                                       \
  GANTRY_ONE(CALL, cublasGetProperty, ".o")                                         \
  GANTRY_ONE(CALL, cublasSetStream_v2, "hq")                                        \
  GANTRY_ONE(CALL, cublasGetStream_v2, "hQ")                                        \
  GANTRY_ONE(CALL, cublasSetWorkspace_v2, "hd.")                                    \
  GANTRY_ONE(CALL, cublasSetPointerMode_v2, "h.")                                   \
  GANTRY_ONE(CALL, cublasGetPointerMode_v2, "ho")                                   \
  GANTRY_ONE(CALL, cublasSetMathMode, "h.")                                         \
  GANTRY_ONE(CALL, cublasGetMathMode, "ho")                                         \
  GANTRY_ONE(CALL, cublasSetAtomicsMode, "h.")                                      \
  GANTRY_ONE(CALL, cublasGetAtomicsMode, "ho")                                      \
  GANTRY_ALL(CALL, axpy_v2, "h.sd.d.")                                              \
  GANTRY_ALL(CALL, copy_v2, "h.d.d.")                                               \
  GANTRY_ALL(CALL, swap_v2, "h.d.d.")                                               \
  GANTRY_ALL(CALL, scal_v2, "h.sd.")                                                \
  GANTRY_PAIR(CALL, Cs, Zd, scal_v2, "h.sd.")                                       \
  GANTRY_REAL(CALL, dot_v2, "h.d.d.r")                                              \
  GANTRY_COMPLEX(CALL, dotu_v2, "h.d.d.r")                                          \
  GANTRY_COMPLEX(CALL, dotc_v2, "h.d.d.r")                                          \
  GANTRY_REAL(CALL, nrm2_v2, "h.d.r")                                               \
  GANTRY_PAIR(CALL, Sc, Dz, nrm2_v2, "h.d.r")                                       \
  GANTRY_REAL(CALL, asum_v2, "h.d.r")                                               \
  GANTRY_PAIR(CALL, Sc, Dz, asum_v2, "h.d.r")                                       \
  GANTRY_PAIR(CALL, Is, Id, amax_v2, "h.d.r")                                       \
  GANTRY_PAIR(CALL, Ic, Iz, amax_v2, "h.d.r")                                       \
  GANTRY_PAIR(CALL, Is, Id, amin_v2, "h.d.r")                                       \
  GANTRY_PAIR(CALL, Ic, Iz, amin_v2, "h.d.r")                                       \
  GANTRY_ALL(CALL, rot_v2, "h.d.d.ss")                                              \
  GANTRY_ALL(CALL, gemv_v2, "h...sd.d.sd.")                                         \
  GANTRY_ALL(CALL, gbmv_v2, "h.....sd.d.sd.")                                       \
  GANTRY_ALL(CALL, symv_v2, "h..sd.d.sd.")                                          \
  GANTRY_COMPLEX(CALL, hemv_v2, "h..sd.d.sd.")                                      \
  GANTRY_ALL(CALL, trmv_v2, "h....d.d.")                                            \
  GANTRY_ALL(CALL, trsv_v2, "h....d.d.")                                            \
  GANTRY_REAL(CALL, ger_v2, "h..sd.d.d.")                                           \
  GANTRY_COMPLEX(CALL, geru_v2, "h..sd.d.d.")                                       \
  GANTRY_COMPLEX(CALL, gerc_v2, "h..sd.d.d.")                                       \
  GANTRY_ALL(CALL, syr_v2, "h..sd.d.")                                              \
  GANTRY_ALL(CALL, syr2_v2, "h..sd.d.d.")                                           \
  GANTRY_ALL(CALL, gemm_v2, "h.....sd.d.sd.")                                       \
  GANTRY_ONE(CALL, cublasHgemm, "h.....sd.d.sd.")                                   \
  GANTRY_ALL(CALL, gemmBatched, "h.....sd.d.sd..")                                  \
  GANTRY_ALL(CALL, gemmStridedBatched, "h.....sd..d..sd...")                        \
  GANTRY_ONE(CALL, cublasHgemmStridedBatched, "h.....sd..d..sd...")                 \
  GANTRY_ONE(CALL, cublasSgemmEx, "h.....sd..d..sd..")                              \
  CALL(cublasGemmEx, GemmEx, "h.....xd..d..xdc.m.")                                 \
  CALL(cublasGemmBatchedEx, GemmBatchedEx, "h.....xd..d..xdc..m.")                  \
  CALL(cublasGemmStridedBatchedEx, GemmStridedBatchedEx, "h.....xd...d...xdc...m.") \
  GANTRY_ALL(CALL, symm_v2, "h....sd.d.sd.")                                        \
  GANTRY_COMPLEX(CALL, hemm_v2, "h....sd.d.sd.")                                    \
  GANTRY_ALL(CALL, syrk_v2, "h....sd.sd.")                                          \
  GANTRY_COMPLEX(CALL, herk_v2, "h....sd.sd.")                                      \
  GANTRY_ALL(CALL, syr2k_v2, "h....sd.d.sd.")                                       \
  GANTRY_ALL(CALL, trmm_v2, "h......sd.d.d.")                                       \
  GANTRY_ALL(CALL, trsm_v2, "h......sd.d.")                                         \
  GANTRY_ALL(CALL, trsmBatched, "h......sd.d..")                                    \
  GANTRY_ALL(CALL, geam, "h....sd.sd.d.")                                           \
  GANTRY_ALL(CALL, dgmm, "h...d.d.d.")                                              \
  GANTRY_ALL(CALL, getrfBatched, "h.d.dd.")                                         \
  GANTRY_ALL(CALL, getriBatched, "h.d.dd.d.")                                       \
  GANTRY_ALL(CALL, getrsBatched, "h...d.dd.o.")

/// The replacement library does these itself: CALL(symbol, function, way).
#define GANTRY_BLAS_HELPERS(CALL)                        \
  CALL(cublasSetVector, copy_vector, kCopy)              \
  CALL(cublasGetVector, copy_vector, kCopy)              \
  CALL(cublasSetMatrix, copy_matrix, kCopy)              \
  CALL(cublasGetMatrix, copy_matrix, kCopy)              \
  CALL(cublasSetVectorAsync, copy_vector_async, kCopy)   \
  CALL(cublasGetVectorAsync, copy_vector_async, kCopy)   \
  CALL(cublasSetMatrixAsync, copy_matrix_async, kCopy)   \
  CALL(cublasGetMatrixAsync, copy_matrix_async, kCopy)   \
  CALL(cublasGetStatusName, status_name, kLocal)         \
  CALL(cublasGetStatusString, status_name, kLocal)       \
  CALL(cublasGetCudartVersion, runtime_version, kLocal)

#define GANTRY_FFT_CALLS(CALL)                             \
  GANTRY_ONE(CALL, cufftGetVersion, "o")                   \
  GANTRY_ONE(CALL, cufftGetProperty, ".o")                 \
  GANTRY_ONE(CALL, cufftPlan1d, "n...")                    \
  GANTRY_ONE(CALL, cufftPlan2d, "n...")                    \
  GANTRY_ONE(CALL, cufftPlan3d, "n....")                   \
  GANTRY_ONE(CALL, cufftPlanMany, "nlaa..a....")           \
  GANTRY_ONE(CALL, cufftCreate, "n")                       \
  GANTRY_ONE(CALL, cufftMakePlan1d, "h...o")               \
  GANTRY_ONE(CALL, cufftMakePlan2d, "h...o")               \
  GANTRY_ONE(CALL, cufftMakePlan3d, "h....o")              \
  GANTRY_ONE(CALL, cufftMakePlanMany, "hlaa..a....o")      \
  GANTRY_ONE(CALL, cufftMakePlanMany64, "hlaa..a....o")    \
  GANTRY_ONE(CALL, cufftXtMakePlanMany, "hlaa...a....o.")  \
  GANTRY_ONE(CALL, cufftEstimate1d, "...o")                \
  GANTRY_ONE(CALL, cufftEstimate2d, "...o")                \
  GANTRY_ONE(CALL, cufftEstimate3d, "....o")               \
  GANTRY_ONE(CALL, cufftEstimateMany, "laa..a....o")       \
  GANTRY_ONE(CALL, cufftGetSize, "ho")                     \
  GANTRY_ONE(CALL, cufftSetAutoAllocation, "hu")           \
  GANTRY_ONE(CALL, cufftSetWorkArea, "hd")                 \
  GANTRY_ONE(CALL, cufftSetStream, "hq")                   \
  GANTRY_ONE(CALL, cufftExecC2C, "hdd.")                   \
  GANTRY_ONE(CALL, cufftExecR2C, "hdd")                    \
  GANTRY_ONE(CALL, cufftExecC2R, "hdd")                    \
  GANTRY_ONE(CALL, cufftExecZ2Z, "hdd.")                   \
  GANTRY_ONE(CALL, cufftExecD2Z, "hdd")                    \
  GANTRY_ONE(CALL, cufftExecZ2D, "hdd")                    \
  GANTRY_ONE(CALL, cufftXtExec, "hdd.")                    \
  GANTRY_ONE(CALL, cufftDestroy, "k")
// clang-format on
