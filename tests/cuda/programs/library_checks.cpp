// Built for a default stream of each thread's own, so it uses the runtime's `_ptsz` symbols.
#include <cublas_v2.h>
#include <cufft.h>

#include <cmath>
#include <thread>

#include "tests/cuda/programs/checks.h"

namespace {

using Floats = std::vector<float>;

void blas() {
  cublasHandle_t handle = nullptr;
  cudaStream_t stream = nullptr, told = nullptr;
  OK(cublasCreate(&handle));
  OK(cudaStreamCreate(&stream));
  OK(cublasSetStream(handle, stream));
  OK(cublasGetStream(handle, &told));
  CLAIM(told == stream);

  float *x = on_device(Floats(4)), *y = on_device(Floats{10, 20, 30, 40});
  const Floats spread{1, 0, 2, 0, 3, 0, 4};
  OK(cublasSetVector(4, sizeof(float), spread.data(), 2, x, 1));
  OK(cudaDeviceSynchronize());
  float factor = 2, dot = 0;
  OK(cublasSaxpy(handle, 4, &factor, x, 1, y, 1));
  factor = 0;
  OK(cublasSdot(handle, 4, x, 1, y, 1, &dot));
  CLAIM(dot == 12 + 2 * 24 + 3 * 36 + 4 * 48);

  float *product = on_device(Floats(4)), *scalars = on_device(Floats{1, 0, 0});
  OK(cudaDeviceSynchronize());
  OK(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE));
  OK(cublasSgemm(handle, CUBLAS_OP_T, CUBLAS_OP_N, 2, 2, 2, scalars, x, 2, x, 2, scalars + 1,
                 product, 2));
  OK(cublasSdot(handle, 2, x, 1, x, 1, scalars + 2));
  OK(cudaStreamSynchronize(stream));
  CLAIM(fetched(product, 4) == Floats({5, 11, 11, 25}) && fetched(scalars + 2, 1)[0] == 5);

  using Doubles = std::vector<double>;
  double *a = on_device(Doubles{3}), *c = on_device(Doubles{1});
  const double alpha = 1.5, beta = 0.25;
  OK(cudaDeviceSynchronize());
  OK(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST));
  OK(cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, &alpha, a, CUDA_R_64F, 1, a,
                  CUDA_R_64F, 1, &beta, c, CUDA_R_64F, 1, CUBLAS_COMPUTE_64F, CUBLAS_GEMM_DEFAULT));
  OK(cudaStreamSynchronize(stream));
  CLAIM(fetched(c, 1)[0] == 13.75);

  // This is the stream of the thread that calls, and not of the one that chose it.
  std::thread([&] { OK(cublasSetStream(handle, cudaStreamPerThread)); }).join();
  OK(cublasSdot(handle, 2, x, 1, x, 1, &dot));
  CLAIM(dot == 5);
  OK(cublasDestroy(handle));
}

void fft() {
  int size = 4;
  cufftHandle plan = 0;
  OK(cufftPlanMany(&plan, 1, &size, nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2C, 1));
  std::thread([&] { OK(cufftSetStream(plan, cudaStreamPerThread)); }).join();
  cufftComplex* const signal = on_device(std::vector<cufftComplex>{{1, 0}, {2, 0}, {3, 0}, {4, 0}});
  OK(cufftExecC2C(plan, signal, signal, CUFFT_FORWARD));
  const std::vector<cufftComplex> spectrum = fetched(signal, 4);
  const cufftComplex expected[] = {{10, 0}, {-2, 2}, {-2, 0}, {-2, -2}};
  for (int k = 0; k < 4; ++k) {
    CLAIM(std::hypot(spectrum[k].x - expected[k].x, spectrum[k].y - expected[k].y) < 1e-5);
  }
  OK(cufftDestroy(plan));
  GIVES(cufftExecC2C(plan, signal, signal, CUFFT_FORWARD), CUFFT_INVALID_PLAN);
  GIVES(cufftPlan1d(&plan, 0, CUFFT_C2C, 1), CUFFT_INVALID_SIZE);
}

/// Only when forwarded, with a limit of 64 MiB.
void refusals() {
  cublasHandle_t handle = nullptr;
  OK(cublasCreate(&handle));
  float *x = on_device(Floats(4)), one = 1;
  GIVES(cublasSrotg(handle, x, x, x, x), CUBLAS_STATUS_NOT_SUPPORTED);
  GIVES(cublasSaxpy(handle, 1, &one, &one, 1, x, 1), CUBLAS_STATUS_INVALID_VALUE);
  OK(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 2, &one, x, 1, x, 2, &one, x, 2));
  GIVES(cublasSdot(handle, 1, x, 1, x, 1, &one), CUBLAS_STATUS_INVALID_VALUE);
  GIVES(cudaDeviceSynchronize(), cudaErrorInvalidValue);

  OK(cudaDeviceReset());
  OK(cublasCreate(&handle));
  x = on_device(Floats(4));
  // In the host's pointer mode, the library would write to this address in the server.
  OK(cublasSdot(handle, 1, x, 1, x, 1, x));
  GIVES(cudaDeviceSynchronize(), cudaErrorInvalidValue);
  OK(cudaDeviceReset());
  cufftHandle plan = 0;
  GIVES(cufftPlan1d(&plan, 1 << 24, CUFFT_C2C, 1), CUFFT_ALLOC_FAILED);
}

}  // namespace

int main(int count, char** arguments) {
  return run_named({{"blas", blas}, {"fft", fft}, {"refusals", refusals}}, count, arguments);
}
