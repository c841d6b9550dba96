// A few calls of cuBLAS and cuFFT, one for each way in which their arguments travel.
#include <cublas_v2.h>
#include <cufft.h>

#include <complex>
#include <map>
#include <numbers>
#include <vector>

#include "tests/cuda/driver/streams.h"

namespace gantry::stand_in {
namespace {

struct Blas {
  CUstream stream = nullptr;
  cublasPointerMode_t mode = CUBLAS_POINTER_MODE_HOST;
};

Blas& blas_of(cublasHandle_t handle) { return *reinterpret_cast<Blas*>(handle); }

/// A scalar on the host is read at once, and one on the device when the stream gets there.
template <class Number>
auto scalar(cublasHandle_t handle, const Number* pointer) {
  const bool is_on_host = blas_of(handle).mode == CUBLAS_POINTER_MODE_HOST;
  return [=, now = is_on_host ? *pointer : 0] { return is_on_host ? now : *pointer; };
}

cublasStatus_t run(cublasHandle_t handle, std::function<void()> work) {
  return enqueue(blas_of(handle).stream, std::move(work)) == CUDA_SUCCESS
             ? CUBLAS_STATUS_SUCCESS
             : CUBLAS_STATUS_EXECUTION_FAILED;
}

template <class Number>
cublasStatus_t gemm(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int m,
                    int n, int k, const Number* alpha, const Number* a, int lda, const Number* b,
                    int ldb, const Number* beta, Number* c, int ldc) {
  if (lda < (op_a ? k : m) || ldb < (op_b ? n : k) || ldc < m) return CUBLAS_STATUS_INVALID_VALUE;
  return run(handle, [=, factor = scalar(handle, alpha), kept = scalar(handle, beta)] {
    for (int column = 0; column < n; ++column) {
      for (int row = 0; row < m; ++row) {
        Number sum = 0;
        for (int i = 0; i < k; ++i) {
          sum += a[op_a ? row * lda + i : i * lda + row] *
                 b[op_b ? i * ldb + column : column * ldb + i];
        }
        c[column * ldc + row] = factor() * sum + kept() * c[column * ldc + row];
      }
    }
  });
}

struct Plan {
  int size, batch;
  CUstream stream = nullptr;
};

std::map<cufftHandle, Plan> plans;

}  // namespace
}  // namespace gantry::stand_in

using namespace gantry::stand_in;

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  *handle = reinterpret_cast<cublasHandle_t>(new Blas);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  delete &blas_of(handle);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  blas_of(handle).stream = stream;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetPointerMode(cublasHandle_t handle, cublasPointerMode_t mode) {
  blas_of(handle).mode = mode;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGetPointerMode(cublasHandle_t handle, cublasPointerMode_t* mode) {
  *mode = blas_of(handle).mode;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSaxpy(cublasHandle_t handle, int n, const float* alpha, const float* x,
                           int x_step, float* y, int y_step) {
  return run(handle, [=, factor = scalar(handle, alpha)] {
    for (int i = 0; i < n; ++i) y[i * y_step] += factor() * x[i * x_step];
  });
}

cublasStatus_t cublasSdot(cublasHandle_t handle, int n, const float* x, int x_step, const float* y,
                          int y_step, float* result) {
  const cublasStatus_t status = run(handle, [=] {
    *result = 0;
    for (int i = 0; i < n; ++i) *result += x[i * x_step] * y[i * y_step];
  });
  if (blas_of(handle).mode == CUBLAS_POINTER_MODE_HOST) synchronize(blas_of(handle).stream);
  return status;
}

cublasStatus_t cublasSgemm(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b,
                           int m, int n, int k, const float* alpha, const float* a, int lda,
                           const float* b, int ldb, const float* beta, float* c, int ldc) {
  return gemm(handle, op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
}

cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b,
                            int m, int n, int k, const void* alpha, const void* a, cudaDataType,
                            int lda, const void* b, cudaDataType, int ldb, const void* beta,
                            void* c, cudaDataType, int ldc, cublasComputeType_t type,
                            cublasGemmAlgo_t) {
  if (type != CUBLAS_COMPUTE_64F) return CUBLAS_STATUS_NOT_SUPPORTED;
  const auto doubles = [](const void* pointer) { return static_cast<const double*>(pointer); };
  return gemm(handle, op_a, op_b, m, n, k, doubles(alpha), doubles(a), lda, doubles(b), ldb,
              doubles(beta), static_cast<double*>(c), ldc);
}

cufftResult cufftPlan1d(cufftHandle* plan, int size, cufftType type, int batch) {
  if (size <= 0) return CUFFT_INVALID_SIZE;
  if (type != CUFFT_C2C) return CUFFT_NOT_IMPLEMENTED;
  *plan = plans.empty() ? 1000 : plans.rbegin()->first + 1;
  plans[*plan] = {size, batch};
  return CUFFT_SUCCESS;
}

cufftResult cufftPlanMany(cufftHandle* plan, int rank, int* sizes, int* layout, int, int, int*, int,
                          int, cufftType type, int batch) {
  return rank == 1 && sizes && !layout ? cufftPlan1d(plan, sizes[0], type, batch)
                                       : CUFFT_NOT_IMPLEMENTED;
}

cufftResult cufftGetSize(cufftHandle plan, size_t* bytes) {
  *bytes = sizeof(cufftComplex) * plans.at(plan).size * plans.at(plan).batch;
  return CUFFT_SUCCESS;
}

cufftResult cufftSetStream(cufftHandle plan, cudaStream_t stream) {
  plans.at(plan).stream = stream;
  return CUFFT_SUCCESS;
}

cufftResult cufftDestroy(cufftHandle plan) {
  return plans.erase(plan) ? CUFFT_SUCCESS : CUFFT_INVALID_PLAN;
}

cufftResult cufftExecC2C(cufftHandle handle, cufftComplex* from, cufftComplex* to, int direction) {
  const Plan plan = plans.at(handle);
  const CUresult status = enqueue(plan.stream, [=] {
    for (int first = 0; first < plan.size * plan.batch; first += plan.size) {
      const std::vector<cufftComplex> signal(from + first, from + first + plan.size);
      for (int k = 0; k < plan.size; ++k) {
        std::complex<double> sum;
        for (int i = 0; i < plan.size; ++i) {
          sum += std::complex<double>(signal[i].x, signal[i].y) *
                 std::polar(1.0, direction * 2 * std::numbers::pi * i * k / plan.size);
        }
        to[first + k] = {static_cast<float>(sum.real()), static_cast<float>(sum.imag())};
      }
    }
  });
  return status == CUDA_SUCCESS ? CUFFT_SUCCESS : CUFFT_EXEC_FAILED;
}
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
