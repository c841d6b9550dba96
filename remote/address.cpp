#include "remote/address.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <set>
#include <sstream>

#include "core/base/choose.h"
#include "core/base/units.h"

namespace gantry::remote {
namespace {
namespace fs = std::filesystem;

constexpr std::string_view kAfterScheme = "://";
constexpr int kHighestPort = 65535;
constexpr std::size_t kLongestAddress = 4096;

std::string unescaped(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    unsigned char byte = text[i];
    if (byte == '%') {
      const std::string_view digits = text.substr(i + 1, 2);
      if (std::from_chars(digits.begin(), digits.end(), byte, 16).ptr - digits.begin() != 2) {
        throw Error("A `%` needs two hexadecimal digits after it. Write `%25` for the sign.");
      }
      i += 2;
    }
    plain += byte;
  }
  if (printable(plain) != plain) throw Error("It holds a control character.");
  return plain;
}

int whole_number(std::string_view text, std::string_view what, int most) {
  int number = 0;
  if (std::from_chars(text.begin(), text.end(), number).ptr != text.end() || number < 1 ||
      number > most) {
    throw Error("`{}` is no {}: give a whole number from 1 to {}.", text, what, most);
  }
  return number;
}

Bytes some_memory(const std::string& text) {
  const Bytes size = parse_size(text);
  if (size < mebibytes(1)) throw Error("`{}` is too little memory. Give a unit, as in 8GiB.", text);
  return size;
}

/// ssh hands both names to shells, in ProxyCommand and the like.
std::string plain_name(std::string name, std::string_view what, std::string_view signs) {
  const auto is_allowed = [&](unsigned char c) {
    return (c < 0x80 && std::isalnum(c) != 0) || signs.find(c) != std::string_view::npos;
  };
  if (name.empty() || name[0] == '-' || !std::ranges::all_of(name, is_allowed)) {
    throw Error("`{}` is no {}. For an unusual one, make a `Host` entry in ~/.ssh/config.", name,
                what);
  }
  return name;
}

void read_authority(std::string_view text, Address& address) {
  if (const auto sign = text.rfind('@'); sign != std::string_view::npos) {
    address.user = plain_name(unescaped(text.substr(0, sign)), "user name", "._-@");
    text.remove_prefix(sign + 1);
  }
  if (const auto sign = text.rfind(':'); sign != std::string_view::npos && !text.ends_with(']')) {
    address.port = whole_number(text.substr(sign + 1), "port", kHighestPort);
    text = text.substr(0, sign);
  }
  const bool is_ipv6 = text.starts_with('[') && text.ends_with(']');
  address.host = plain_name(unescaped(is_ipv6 ? text.substr(1, text.size() - 2) : text),
                            "host name", is_ipv6 ? "._-:%" : "._-");
}

void read_option(const std::string& name, const std::string& value, Address& address) {
  if (name == "cores") {
    address.limits.cores = whole_number(value, "number of cores", kMostCores);
  } else if (name == "memory") {
    address.limits.memory = some_memory(value);
  } else if (name == "gpu_memory") {
    address.limits.gpu_memory = some_memory(value);
  } else if (name == "folder") {
    address.folder = value.starts_with("~/") ? "." + value.substr(1) : value;
  } else if (name == "shared") {
    if (!value.starts_with('/')) throw Error("`shared` needs an absolute path.");
    address.shared.push_back((fs::path(value) / "").lexically_normal().parent_path());
  } else {
    address.more[name] = value;
  }
}

Address read_address(std::string_view text, std::vector<std::string> names) {
  if (scheme_of(text).empty()) throw Error("Write it as ssh://[USER@]HOST[:PORT].");
  text.remove_prefix(text.find(kAfterScheme) + kAfterScheme.size());
  std::string_view authority = text.substr(0, text.find('?'));
  std::istringstream options{std::string(text.substr(std::min(text.size(), authority.size() + 1)))};
  if (authority.ends_with('/')) authority.remove_suffix(1);
  if (authority.find('/') != std::string_view::npos) {
    throw Error("It has a path. The agent's folder is set with `?folder=PATH`.");
  }
  Address address;
  if (!authority.empty()) read_authority(authority, address);

  names.insert(names.end(), {"cores", "memory", "gpu_memory", "folder", "shared"});
  std::set<std::string> seen;
  for (std::string option; std::getline(options, option, '&');) {
    if (option.empty()) continue;
    const std::string name = lower_case(option.substr(0, option.find('=')));
    choose(name, names);
    if (option.size() <= name.size() + 1) throw Error("`{}` needs a value.", name);
    if (!seen.insert(name).second && name != "shared") throw Error("`{}` is given twice.", name);
    read_option(name, unescaped(option.substr(name.size() + 1)), address);
  }
  return address;
}

}  // namespace

std::string scheme_of(std::string_view address) {
  const auto end = address.find(kAfterScheme);
  return end == std::string_view::npos ? "" : lower_case(address.substr(0, end));
}

Address parse_address(std::string_view text, const std::vector<std::string>& more) {
  if (text.size() > kLongestAddress) {
    throw Error("An address can have {} characters at most.", kLongestAddress);
  }
  const std::string_view front = text.substr(0, text.find('?'));
  if (const auto sign = front.rfind('@');
      sign != std::string_view::npos && std::ranges::count(front.substr(0, sign), ':') > 1) {
    throw Error(
        "An address cannot hold a password. Log in with a key, which `ssh-copy-id` sets up.");
  }
  try {
    return read_address(text, more);
  } catch (const Error& error) {
    throw Error("The address `{}` cannot be used. {}", printable(text), printable(error.what()));
  }
}

}  // namespace gantry::remote
