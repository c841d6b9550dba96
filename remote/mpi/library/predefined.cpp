// The predefined datatypes, and what the predefined operations do to each.
#include <algorithm>
#include <complex>
#include <cstdint>
#include <functional>

#include "remote/mpi/library/types.h"

// X(Open MPI's name for the object, the standard's name, what it is here)
#define GANTRY_MPI_TYPES(X)                                                  \
  X(char, CHAR, char)                                                        \
  X(signed_char, SIGNED_CHAR, signed char)                                   \
  X(unsigned_char, UNSIGNED_CHAR, unsigned char)                             \
  X(byte, BYTE, unsigned char)                                               \
  X(packed, PACKED, std::byte)                                               \
  X(wchar, WCHAR, std::int32_t)                                              \
  X(short, SHORT, short)                                                     \
  X(unsigned_short, UNSIGNED_SHORT, unsigned short)                          \
  X(int, INT, int)                                                           \
  X(unsigned, UNSIGNED, unsigned)                                            \
  X(long, LONG, long)                                                        \
  X(unsigned_long, UNSIGNED_LONG, unsigned long)                             \
  X(long_long_int, LONG_LONG_INT, std::int64_t)                              \
  X(unsigned_long_long, UNSIGNED_LONG_LONG, std::uint64_t)                   \
  X(float, FLOAT, float)                                                     \
  X(double, DOUBLE, double)                                                  \
  X(long_double, LONG_DOUBLE, long double)                                   \
  X(int8_t, INT8_T, std::int8_t)                                             \
  X(uint8_t, UINT8_T, std::uint8_t)                                          \
  X(int16_t, INT16_T, std::int16_t)                                          \
  X(uint16_t, UINT16_T, std::uint16_t)                                       \
  X(int32_t, INT32_T, std::int32_t)                                          \
  X(uint32_t, UINT32_T, std::uint32_t)                                       \
  X(int64_t, INT64_T, std::int64_t)                                          \
  X(uint64_t, UINT64_T, std::uint64_t)                                       \
  X(aint, AINT, std::int64_t)                                                \
  X(offset, OFFSET, std::int64_t)                                            \
  X(count, COUNT, std::int64_t)                                              \
  X(c_bool, C_BOOL, bool)                                                    \
  X(cxx_bool, CXX_BOOL, bool)                                                \
  X(c_complex, C_COMPLEX, std::complex<float>)                               \
  X(c_float_complex, C_COMPLEX, std::complex<float>)                         \
  X(c_double_complex, C_DOUBLE_COMPLEX, std::complex<double>)                \
  X(c_long_double_complex, C_LONG_DOUBLE_COMPLEX, std::complex<long double>) \
  X(cxx_cplex, CXX_FLOAT_COMPLEX, std::complex<float>)                       \
  X(cxx_dblcplex, CXX_DOUBLE_COMPLEX, std::complex<double>)                  \
  X(cxx_ldblcplex, CXX_LONG_DOUBLE_COMPLEX, std::complex<long double>)       \
  X(float_int, FLOAT_INT, Located<float>)                                    \
  X(double_int, DOUBLE_INT, Located<double>)                                 \
  X(longdbl_int, LONG_DOUBLE_INT, Located<long double>)                      \
  X(long_int, LONG_INT, Located<long>)                                       \
  X(short_int, SHORT_INT, Located<short>)                                    \
  X(2int, 2INT, Located<int>)                                                \
  X(character, CHARACTER, std::byte)                                         \
  X(logical, LOGICAL, std::int32_t)                                          \
  X(logical1, LOGICAL1, std::int8_t)                                         \
  X(logical2, LOGICAL2, std::int16_t)                                        \
  X(logical4, LOGICAL4, std::int32_t)                                        \
  X(logical8, LOGICAL8, std::int64_t)                                        \
  X(integer, INTEGER, std::int32_t)                                          \
  X(integer1, INTEGER1, std::int8_t)                                         \
  X(integer2, INTEGER2, std::int16_t)                                        \
  X(integer4, INTEGER4, std::int32_t)                                        \
  X(integer8, INTEGER8, std::int64_t)                                        \
  X(real, REAL, float)                                                       \
  X(real4, REAL4, float)                                                     \
  X(real8, REAL8, double)                                                    \
  X(dblprec, DOUBLE_PRECISION, double)                                       \
  X(cplex, COMPLEX, std::complex<float>)                                     \
  X(complex8, COMPLEX8, std::complex<float>)                                 \
  X(complex16, COMPLEX16, std::complex<double>)                              \
  X(dblcplex, DOUBLE_COMPLEX, std::complex<double>)                          \
  X(2integer, 2INTEGER, Located<int>)                                        \
  X(2real, 2REAL, Twice<float>)                                              \
  X(2dblprec, 2DOUBLE_PRECISION, Twice<double>)

#define GANTRY_MPI_DEFINE(object, name, type) ompi_mpi_##object,
// No call takes the last few, but a program that names them must load.
GANTRY_MPI_OBJECT(datatype, 512)
GANTRY_MPI_TYPES(GANTRY_MPI_DEFINE)
ompi_mpi_datatype_null, ompi_mpi_integer16, ompi_mpi_real2, ompi_mpi_real16, ompi_mpi_complex32,
    ompi_mpi_ldblcplex, ompi_mpi_2cplex, ompi_mpi_2dblcplex, ompi_mpi_lb, ompi_mpi_ub;

namespace gantry::mpi {
namespace {

/// For MPI_MINLOC and MPI_MAXLOC.
template <class Value, class Index = int>
struct Located {
  Value value;
  Index index;
};
template <class Value>
using Twice = Located<Value, Value>;

template <class Item>
concept IsLocated = requires(Item item) { item.index; };

template <class Item>
concept IsPadded = std::same_as<Item, long double> || std::same_as<Item, std::complex<long double>>;

template <class Item>
bool combine(MPI_Op op, const void* in, void* inout, std::size_t count) {
  const auto apply = [&](auto function) {
    const auto* left = static_cast<const Item*>(in);
    auto* right = static_cast<Item*>(inout);
    for (std::size_t i = 0; i < count; ++i)
      right[i] = static_cast<Item>(function(left[i], right[i]));
    return true;
  };
  if constexpr (IsLocated<Item>) {
    if (op != MPI_MAXLOC && op != MPI_MINLOC) return false;
    return apply([&](const Item& a, const Item& b) {
      if (a.value == b.value) return a.index < b.index ? a : b;
      return (op == MPI_MAXLOC ? a.value > b.value : a.value < b.value) ? a : b;
    });
  } else if constexpr (!std::is_same_v<Item, std::byte>) {
    if constexpr (std::is_integral_v<Item>) {
      if (op == MPI_LAND) return apply([](bool a, bool b) { return a && b; });
      if (op == MPI_LOR) return apply([](bool a, bool b) { return a || b; });
      if (op == MPI_LXOR) return apply([](bool a, bool b) { return a != b; });
    }
    if constexpr (!std::is_same_v<Item, bool>) {
      if (op == MPI_SUM) return apply(std::plus());
      if (op == MPI_PROD) return apply(std::multiplies());
      if constexpr (std::is_arithmetic_v<Item>) {
        if (op == MPI_MAX) return apply(std::ranges::max);
        if (op == MPI_MIN) return apply(std::ranges::min);
      }
      if constexpr (std::is_integral_v<Item>) {
        if (op == MPI_BAND) return apply(std::bit_and());
        if (op == MPI_BOR) return apply(std::bit_or());
        if (op == MPI_BXOR) return apply(std::bit_xor());
      }
    }
  }
  return false;
}

template <class Item>
std::shared_ptr<Type> describe(const char* name) {
  Type type{.blocks = {{0, sizeof(Item)}},
            .signature = {{sizeof(Item), 1, IsPadded<Item>}},
            .size = sizeof(Item),
            .upper = sizeof(Item),
            .true_upper = sizeof(Item),
            .alignment = alignof(Item),
            .is_committed = true,
            .combine = combine<Item>,
            .name = name};
  if constexpr (IsLocated<Item>) {
    constexpr MPI_Aint kValue = sizeof(Item::value), kIndex = sizeof(Item::index);
    type.blocks = {{0, kValue}, {offsetof(Item, index), kIndex}};
    type.signature = {{kValue, 1, IsPadded<decltype(Item::value)>}, {kIndex, 1}};
    type.size = kValue + kIndex;
    type.true_upper = offsetof(Item, index) + kIndex;
  }
  return std::make_shared<Type>(std::move(type));
}

}  // namespace

std::shared_ptr<Type> predefined_type(MPI_Datatype handle) {
  struct Row {
    const void* object;
    const char* name;
    std::shared_ptr<Type> (*describe)(const char*);
  };
#define GANTRY_MPI_ROW(object, name, type) Row{&ompi_mpi_##object, "MPI_" #name, describe<type>},
  static constexpr std::array kRows{GANTRY_MPI_TYPES(GANTRY_MPI_ROW)};
  const auto* row = std::ranges::find(kRows, static_cast<const void*>(handle), &Row::object);
  return row == kRows.end() ? nullptr : row->describe(row->name);
}

}  // namespace gantry::mpi
