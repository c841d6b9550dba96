#include "remote/mpi/host/spool.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <list>
#include <mutex>

#include "core/base/descriptor.h"
#include "core/base/error.h"

namespace gantry::mpi {
namespace {

constexpr std::int64_t kLeastPageBytes = 2 << 10, kMostPageBytes = 32 << 10;
/// The pages that are being filled get one part in this many of the memory, on top of it.
constexpr int kOpenPagesPart = 4;
constexpr std::size_t kLargeBytes = 16 << 10;
/// Strings start on blocks of the file system, so that each can be freed alone.
constexpr std::int64_t kBlockBytes = 4096;

std::int64_t in_blocks(std::int64_t bytes) {
  return (bytes + kBlockBytes - 1) / kBlockBytes * kBlockBytes;
}

Bytes disk_of(const LogLimits& limits) {
  if (limits.disk) return *limits.disk;
  return {static_cast<std::int64_t>(std::filesystem::space(limits.folder).available / 2)};
}

/// Repeats pread or pwrite until all is done.
template <class Transfer, class Byte>
bool transfer_all(Transfer transfer, int file, Byte* bytes, std::int64_t size,
                  std::int64_t offset) {
  for (std::int64_t done = 0, count = 0; done < size; done += count) {
    count = TEMP_FAILURE_RETRY(transfer(file, bytes + done, size - done, offset + done));
    if (count <= 0) return false;
  }
  return true;
}

template <class Value>
Value take_value(std::string_view page, std::size_t& offset) {
  Value value;
  std::memcpy(&value, page.data() + offset, sizeof value);
  offset += sizeof value;
  return value;
}

}  // namespace

LogLimits halved(const LogLimits& limits) {
  return {limits.folder, {limits.memory.count / 2}, Bytes{disk_of(limits).count / 2}};
}

struct Spool::Store {
  std::filesystem::path folder;
  Descriptor file;
  std::int64_t memory_limit = 0, disk_limit = 0;
  std::atomic<std::int64_t> memory = 0, disk = 0;

  std::mutex mutex;
  std::list<std::weak_ptr<Entry>> oldest_first;  ///< Those that are only in memory.
  std::int64_t end = 0;
};

struct Spool::Entry {
  std::shared_ptr<Store> store;
  std::int64_t size = 0;
  Payload bytes;  ///< Null once it is in the file.
  std::list<std::weak_ptr<Entry>>::iterator place;
  std::optional<std::int64_t> offset;  ///< In the file. It has `place` until it has this.

  ~Entry() {
    if (offset) {
      fallocate(store->file.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, *offset,
                in_blocks(size));
      store->disk -= in_blocks(size);
    } else {
      const std::scoped_lock lock(store->mutex);
      store->oldest_first.erase(place);
      store->memory -= size;
    }
  }
};

Spool::Spool(const LogLimits& limits, std::int64_t ranks)
    : store_(std::make_shared<Store>()),
      page_bytes_(std::clamp(limits.memory.count / kOpenPagesPart / ranks, kLeastPageBytes,
                             kMostPageBytes)) {
  std::string name = limits.folder / "log-XXXXXX";
  store_->folder = limits.folder;
  store_->file = Descriptor(mkostemp(name.data(), O_CLOEXEC));
  if (!store_->file) {
    throw Error("The log of messages cannot be made in `{}`: {}.", limits.folder.string(),
                last_system_error());
  }
  unlink(name.c_str());
  store_->memory_limit = limits.memory.count;
  store_->disk_limit = disk_of(limits).count;
}

Spool::Kept Spool::keep(Payload bytes) {
  auto entry = std::make_shared<Entry>();
  entry->store = store_;
  entry->size = std::ssize(*bytes);
  entry->bytes = std::move(bytes);
  const std::scoped_lock lock(store_->mutex);
  entry->place = store_->oldest_first.emplace(store_->oldest_first.end(), entry);
  store_->memory += entry->size;
  return entry;
}

Payload Spool::read(const Kept& kept) {
  Store& store = *kept->store;
  if (const std::scoped_lock lock(store.mutex); kept->bytes) return kept->bytes;
  auto bytes = std::make_shared<std::string>(kept->size, '\0');
  if (!transfer_all(pread, store.file.get(), bytes->data(), kept->size, *kept->offset)) {
    throw Error("The log of messages in `{}` cannot be read: {}.", store.folder.string(),
                last_system_error());
  }
  return bytes;
}

void Spool::spill() {
  Store& store = *store_;
  while (store.memory > store.memory_limit) {
    // Declared before the lock, which their destructors must not run under.
    Kept entry;
    Payload bytes;
    std::unique_lock lock(store.mutex);
    if (store.oldest_first.empty()) return;
    entry = store.oldest_first.front().lock();
    if (!entry) return;
    bytes = entry->bytes;
    store.oldest_first.pop_front();
    entry->offset = std::exchange(store.end, store.end + in_blocks(entry->size));
    store.memory -= entry->size;
    store.disk += in_blocks(entry->size);
    lock.unlock();
    if (!transfer_all(pwrite, store.file.get(), bytes->data(), entry->size, *entry->offset)) {
      throw Error("The log of messages cannot be written in `{}`: {}. Make room there.",
                  store.folder.string(), last_system_error());
    }
    lock.lock();
    entry->bytes = nullptr;
  }
}

Bytes Spool::in_memory() const { return {store_->memory}; }
Bytes Spool::on_disk() const { return {store_->disk}; }
Bytes Spool::disk_limit() const { return {store_->disk_limit}; }

Message Parcel::open() const {
  const auto* kept = std::get_if<Spool::Kept>(&payload);
  return {envelope, kept ? Spool::read(*kept) : std::get<Payload>(payload)};
}

void Tape::append(const Step& step) { append(Tag::step, bytes_of(step)); }

void Tape::append(const Parcel& parcel) {
  const auto* payload = std::get_if<Payload>(&parcel.payload);
  if (parcel.envelope.bytes < kLargeBytes) {
    const Payload bytes = parcel.open().payload;
    return append(Tag::small, bytes_of(parcel.envelope), bytes ? std::string_view(*bytes) : "");
  }
  large_.push_back(payload ? spool_->keep(*payload) : std::get<Spool::Kept>(parcel.payload));
  append(Tag::large, bytes_of(parcel.envelope));
}

void Tape::append(Tag tag, std::string_view head, std::string_view rest) {
  open_.append(1, static_cast<char>(tag)).append(head).append(rest);
  if (open_.size() < spool_->page_bytes()) return;
  // A copy, which has no spare capacity.
  pages_.push_back(spool_->keep(std::make_shared<std::string>(open_)));
  open_.clear();
  open_.shrink_to_fit();
}

std::optional<Tape::Record> Tape::read(Position& position) {
  std::string_view page = open_;
  for (; position.page < pages_.size(); position = {position.page + 1, 0, position.large}) {
    if (!loaded_ || loaded_page_ != position.page) loaded_ = Spool::read(pages_[position.page]);
    loaded_page_ = position.page;
    if (position.offset < loaded_->size()) break;
    loaded_ = nullptr;
  }
  if (position.page < pages_.size()) page = *loaded_;
  if (position.offset == page.size()) return {};

  const auto tag = take_value<Tag>(page, position.offset);
  if (tag == Tag::step) return take_value<Step>(page, position.offset);
  const auto envelope = take_value<Envelope>(page, position.offset);
  if (tag == Tag::large) return Parcel{envelope, large_[position.large++]};
  const Payload bytes = std::make_shared<std::string>(page.substr(position.offset, envelope.bytes));
  position.offset += envelope.bytes;
  return Parcel{envelope, bytes};
}

void Tape::forget_before(const Position& position) {
  for (; forgotten_.page < position.page; ++forgotten_.page) pages_[forgotten_.page] = nullptr;
  for (; forgotten_.large < position.large; ++forgotten_.large) large_[forgotten_.large] = nullptr;
}

void Mirror::add(const Message& message) {
  tape_of(message.envelope.to).append(Parcel{message.envelope, message.payload});
  spool_.spill();
}

void Mirror::add(const Logged& logged) {
  Tape& tape = tape_of(logged.rank);
  for (const Step& step : logged.steps) tape.append(step);
  spool_.spill();
}

std::vector<Step> Mirror::read(int rank, const std::function<void(const Message&)>& take) {
  std::vector<Step> history;
  for (Tape::Position position; const auto record = tape_of(rank).read(position);) {
    if (const auto* step = std::get_if<Step>(&*record)) {
      history.push_back(*step);
    } else {
      take(std::get<Parcel>(*record).open());
    }
  }
  return history;
}

}  // namespace gantry::mpi
