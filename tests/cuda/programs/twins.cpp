// What the kernels of runtime/kernels.cu do, for the stand-in driver.
#include <string>

#include "tests/cuda/driver/twin.h"
#include "tests/cuda/programs/mixed.h"

namespace gantry::stand_in {
namespace {

int table[4];

void add(const Launch& launch, int* values, int count, int amount) {
  if (!values) return fault();
  for (int i = 0; i < count && i < static_cast<long>(launch.grid.x) * launch.block.x; ++i) {
    values[i] += amount;
  }
}

void describe(const Launch& launch, char letter, Mixed mixed, short small, double* to) {
  to[0] = letter + mixed.letter + mixed.number + mixed.list[299] + small;
  to[1] = launch.grid.x + 10 * launch.grid.y + 100 * launch.grid.z;
  to[2] = launch.block.x + 10 * launch.block.y + 100 * launch.block.z;
}

void linger(const Launch&, int milliseconds) { occupy(std::chrono::milliseconds(milliseconds)); }
void sum_table(const Launch&) { table[3] = table[0] + table[1] + table[2]; }
void greet(const Launch&, int number) {
  print(("kernel says " + std::to_string(number) + "\n").c_str());
}

void read_texture(const Launch&, unsigned long long texture, int x, int y, float* to) {
  *to = texel(texture, x, y);
}

const Twin kTwins[] = {{"add", add},
                       {"describe", describe},
                       {"linger", linger},
                       {"sum_table", sum_table},
                       {"greet", greet},
                       {"read_texture", read_texture},
                       {"table", table, sizeof table}};

}  // namespace
}  // namespace gantry::stand_in
