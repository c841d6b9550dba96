#include "tests/cuda/programs/runtime/common.cuh"

int main(int count, char** arguments) {
  std::vector<Check> all;
  for (const auto& some :
       {checks_of_kernels(), checks_of_memory(), checks_of_order(), checks_of_faults()}) {
    all.insert(all.end(), some.begin(), some.end());
  }
  return run_named(all, count, arguments);
}
