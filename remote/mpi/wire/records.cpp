// Plain structs cross as their bytes, as they do between a rank and its host. Protobuf would copy
// each payload twice more, and need a twin of each struct.
#include "remote/mpi/wire/records.h"

#include <tuple>
#include <type_traits>
#include <utility>

#include "core/base/error.h"

namespace gantry::mpi {
namespace {

template <class T, class U>
concept Is = std::is_same_v<std::remove_const_t<T>, U>;

template <class T>
concept Plain = std::is_trivially_copyable_v<T>;

// The members of each struct that is not plain.
auto members(Is<Message> auto& own) { return std::tie(own.envelope, own.payload); }
auto members(Is<Sent> auto& own) { return std::tie(own.message, own.is_delivered, own.time); }
auto members(Is<Logged> auto& own) { return std::tie(own.rank, own.steps); }
auto members(Is<Printed> auto& own) { return std::tie(own.rank, own.is_error, own.text); }
auto members(Is<Restarted> auto& own) { return std::tie(own.rank, own.cause); }
auto members(Is<Failed> auto& own) { return std::tie(own.rank, own.code, own.text); }
auto members(Is<Noted> auto& own) { return std::tie(own.text); }
auto members(Is<Wait> auto& own) { return std::tie(own.rank, own.call, own.from); }
auto members(Is<Task> auto& own) {
  return std::tie(own.rank, own.priority, own.awaited, own.history);
}
auto members(Is<Settings> auto& own) {
  return std::tie(own.arguments, own.environment, own.folder, own.ranks, own.cores, own.log.folder,
                  own.log.memory, own.log.disk, own.tries, own.is_mirrored, own.epoch);
}
auto members(Is<order::Begin> auto& own) { return std::tie(own.settings, own.is_carried); }
auto members(Is<order::Add> auto& own) { return std::tie(own.ranks); }
auto members(Is<order::Deliver> auto& own) { return std::tie(own.message, own.is_ahead); }
auto members(Is<order::Recall> auto& own) { return std::tie(own.ranks); }
auto members(Is<order::Input> auto& own) { return std::tie(own.text); }
auto members(Is<Report> auto& own) {
  return std::tie(own.orders, own.time, own.census, own.events, own.yielded, own.waits);
}

using Texts = std::map<std::string, std::string>;

class Writer {
 public:
  explicit Writer(std::string& bytes) : bytes_(bytes) {}

  template <class T>
  void put(const T& value) {
    if constexpr (!Plain<T>) {
      std::apply([this](const auto&... each) { (this->put(each), ...); }, members(value));
    } else if constexpr (!std::is_empty_v<T>) {
      bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
    }
  }
  void put(const std::string& text) {
    put(text.size());
    bytes_ += text;
  }
  void put(const std::filesystem::path& path) { put(path.native()); }
  void put(const Payload& payload) { put_maybe(payload); }
  void put(const Texts& texts) {
    put(texts.size());
    for (const auto& [name, text] : texts) {
      put(name);
      put(text);
    }
  }
  template <class T>
  void put(const std::optional<T>& value) {
    put_maybe(value);
  }
  template <class T>
  void put(const std::vector<T>& list) {
    put(list.size());
    for (const T& each : list) put(each);
  }
  template <class... T>
  void put(const std::variant<T...>& choice) {
    put(static_cast<std::uint8_t>(choice.index()));
    std::visit([this](const auto& value) { this->put(value); }, choice);
  }

 private:
  void put_maybe(const auto& value) {
    put(static_cast<bool>(value));
    if (value) put(*value);
  }

  std::string& bytes_;
};

class Reader {
 public:
  template <class T>
  static T whole(std::string_view bytes) {
    Reader reader(bytes);
    T value = reader.next<T>();
    check(reader.rest_.empty());
    return value;
  }

 private:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  static void check(bool is_sound) {
    if (!is_sound) throw Error("A record on the stream of ranks makes no sense.");
  }

  std::string_view take(std::size_t count) {
    check(count <= rest_.size());
    return std::exchange(rest_, rest_.substr(count)).substr(0, count);
  }

  template <class T>
  T next() {
    T value{};
    get(value);
    return value;
  }

  template <class T>
  void get(T& value) {
    if constexpr (!Plain<T>) {
      std::apply([this](auto&... each) { (this->get(each), ...); }, members(value));
    } else if constexpr (!std::is_empty_v<T>) {
      take(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    }
  }
  void get(bool& value) { value = next<char>() != 0; }
  void get(std::string& text) { text = take(next<std::size_t>()); }
  void get(std::filesystem::path& path) { path = next<std::string>(); }
  void get(Payload& payload) {
    if (next<bool>()) payload = std::make_shared<const std::string>(next<std::string>());
  }
  void get(Texts& texts) {
    for (auto count = next<std::size_t>(); count > 0; --count) get(texts[next<std::string>()]);
  }
  template <class T>
  void get(std::optional<T>& value) {
    if (next<bool>()) value = next<T>();
  }
  template <class T>
  void get(std::vector<T>& list) {
    for (auto count = next<std::size_t>(); count > 0; --count) get(list.emplace_back());
  }
  template <class... T>
  void get(std::variant<T...>& choice) {
    int index = next<std::uint8_t>();
    check(((index-- == 0 && (get(choice.template emplace<T>()), true)) || ...));
  }

  std::string_view rest_;
};

}  // namespace

void encode(const Order& order, std::string& bytes) { Writer(bytes).put(order); }
void encode(const Report& report, std::string& bytes) { Writer(bytes).put(report); }

Order decode_order(std::string_view bytes) { return Reader::whole<Order>(bytes); }
Report decode_report(std::string_view bytes) { return Reader::whole<Report>(bytes); }

}  // namespace gantry::mpi
