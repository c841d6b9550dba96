// A call of cuBLAS or cuFFT as data. All their parameters are integers or pointers, so a call is a
// list of 64-bit words, and a letter says what each one means.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

namespace gantry::cuda {

enum class Library : std::uint32_t { kBlas, kFft };

namespace role {
inline constexpr char kValue = '.';
inline constexpr char kHandle = 'h', kNewHandle = 'n', kEndedHandle = 'k';
inline constexpr char kStream = 'q', kStreamOutput = 'Q';
inline constexpr char kDeviceData = 'd';
/// These three lie on the host or on the device, by cuBLAS's pointer mode. An untyped scalar has
/// its size from the values kResultType and kComputeType.
inline constexpr char kScalar = 's', kUntypedScalar = 'x', kResult = 'r';
inline constexpr char kResultType = 'c', kComputeType = 'm';
inline constexpr char kHostOutput = 'o';
/// A host array with as many elements as the value kRank says.
inline constexpr char kSizes = 'a', kRank = 'l';
inline constexpr char kAllocatesItself = 'u';

inline constexpr std::string_view kPointers = "nQdsxroa", kValues = ".cmlu";
}  // namespace role

inline constexpr std::size_t kMostArguments = 24;
using Words = std::array<std::uint64_t, kMostArguments>;

struct LibraryCall {
  std::string_view name, roles;
  std::array<std::uint8_t, kMostArguments> target_bytes{};  ///< Of what each pointer points to.

  bool has(char role) const { return roles.find(role) != roles.npos; }
  std::uint64_t word_of(char role, const Words& words) const { return words.at(roles.find(role)); }
};

consteval std::size_t number_of(std::span<const LibraryCall> calls, std::string_view name) {
  std::size_t number = 0;
  while (calls[number].name != name) ++number;
  return number;
}

/// Converts between the arguments of a function of type `Function` and words.
template <class Function>
struct Prototype;

template <class Status, class... Args>
struct Prototype<Status(Args...)> {
  /// Does not compile unless `roles` fits the parameters.
  static consteval LibraryCall describe(std::string_view name, std::string_view roles) {
    const std::array<bool, sizeof...(Args)> is_pointer{std::is_pointer_v<Args>...};
    if (roles.size() != is_pointer.size()) throw "a letter is needed for each parameter";
    for (std::size_t index = 0; index < roles.size(); ++index) {
      const std::string_view wrong = is_pointer[index] ? role::kValues : role::kPointers;
      if (wrong.find(roles[index]) != wrong.npos) throw "a letter does not fit its parameter";
    }
    return {name, roles, {target_bytes<Args>()...}};
  }

  static Words to_words(Args... args) { return {to_word(args)...}; }

  static std::int64_t invoke(void* function, const Words& words) {
    return [&]<std::size_t... Index>(std::index_sequence<Index...>) {
      return reinterpret_cast<Status (*)(Args...)>(function)(from_word<Args>(words[Index])...);
    }(std::index_sequence_for<Args...>{});
  }

 private:
  template <class Arg>
  static consteval std::uint8_t target_bytes() {
    using Target = std::remove_pointer_t<Arg>;
    if constexpr (std::is_pointer_v<Arg> && requires { sizeof(Target); }) {
      return sizeof(Target);  // NOLINT(bugprone-sizeof-expression): some do point to pointers.
    }
    return 0;
  }

  template <class Arg>
  static std::uint64_t to_word(Arg arg) {
    if constexpr (std::is_pointer_v<Arg>) {
      return reinterpret_cast<std::uint64_t>(arg);
    } else {
      return static_cast<std::uint64_t>(arg);
    }
  }

  template <class Arg>
  static Arg from_word(std::uint64_t word) {
    if constexpr (std::is_pointer_v<Arg>) {
      return reinterpret_cast<Arg>(word);  // NOLINT(performance-no-int-to-ptr)
    } else {
      return static_cast<Arg>(word);
    }
  }
};

}  // namespace gantry::cuda
