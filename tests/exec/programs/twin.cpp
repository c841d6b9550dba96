#include "tests/cuda/driver/twin.h"

namespace gantry::stand_in {
namespace {

void twice(const Launch& /*launch*/, int* value) { *value *= 2; }
const Twin kTwice("twice", twice);

}  // namespace
}  // namespace gantry::stand_in
