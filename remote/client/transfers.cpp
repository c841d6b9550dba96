#include "remote/client/transfers.h"

#include <absl/cleanup/cleanup.h>

#include <algorithm>
#include <deque>

#include "core/run/identity.h"
#include "remote/protocol/pieces.h"

namespace gantry::remote {
namespace {
namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr std::string_view kSending = "sending files", kFetching = "fetching results";

/// Requests that are on their way, and what to do with each reply, in order.
class Pipeline {
 public:
  using Handler = std::function<void(Response)>;

  Pipeline(Session& session, const Session::Try& on) : session_(session), on_(on) {}

  void add(wire::Request request, std::string payload, std::int64_t bytes, Handler handle = {}) {
    while (!pending_.empty() && session_.is_answered(pending_.front().first)) finish_one();
    pending_.emplace_back(session_.ask_in_turn(on_, std::move(request), std::move(payload), bytes),
                          std::move(handle));
  }
  void finish() {
    while (!pending_.empty()) finish_one();
  }

 private:
  void finish_one() {
    Response response = session_.wait(on_, pending_.front().first);
    if (const Handler& handle = pending_.front().second) handle(std::move(response));
    pending_.pop_front();
  }

  Session& session_;
  const Session::Try& on_;
  std::deque<std::pair<Session::Ticket, Handler>> pending_;
};

/// Describes the next piece of `parcel`, and moves `offset` past it.
void next_piece(const Parcel& parcel, const Window& window, std::int64_t& offset,
                wire::Piece& piece) {
  piece.set_hash(parcel.hash);
  piece.set_offset(offset);
  piece.set_size(std::min(window.piece(), parcel.size.count - offset));
  piece.set_is_slow(window.is_slow());
  offset += piece.size();
}

struct Download {
  explicit Download(const Cargo& cargo)
      : file(cargo),
        arrival(cargo.path.parent_path() / (".gantry-part-" + hash_of(cargo.path.native())),
                cargo.parcel.hash, cargo.parcel.size) {}

  bool finish() {
    using enum fs::perms;
    return is_done = arrival.finish(
               file.path, file.parcel.is_executable ? owner_read | owner_exec : owner_read);
  }

  const Cargo& file;
  Arrival arrival;
  bool is_done = false;
};

bool copy_from(const fs::path& original, const Cargo& file) {
  std::error_code ignored;
  if (std::cmp_not_equal(fs::file_size(original, ignored), file.parcel.size.count)) return false;
  Download copy(file);
  try {
    read_pieces(original, [&](std::string_view piece) { copy.arrival.append(piece); });
  } catch (const Error&) {
    return false;  // The node's account may be another.
  }
  return copy.finish();
}

void check_room(const std::deque<Download>& downloads) {
  if (downloads.empty()) return;
  const fs::path folder = downloads.front().file.path.parent_path();
  auto room = static_cast<std::int64_t>(fs::space(folder).available);
  for (const Download& download : downloads) {
    room -= download.arrival.lacking();
    if (room >= 0) continue;
    throw Error("`{}` has no room for `{}`, of {}.", folder.string(),
                download.file.parcel.name.string(), format_size(download.file.parcel.size));
  }
}

}  // namespace

bool Transfers::is_shared(const fs::path& path) const {
  return std::ranges::any_of(session_.options().address.shared, [&](const fs::path& folder) {
    return is_within(path.lexically_normal(), folder);
  });
}

std::vector<Transfers::Lack> Transfers::offer(const Session::Try& on, Holder holder,
                                              const std::vector<const Cargo*>& files) {
  wire::Request request;
  request.mutable_offer()->set_holder(holder);
  for (const Cargo* file : files) {
    wire::Offer::File& offered = *request.mutable_offer()->add_files();
    offered.set_hash(file->parcel.hash);
    offered.set_size(file->parcel.size.count);
    if (is_shared(file->path)) offered.set_shared_path(file->path.native());
  }
  const Response response = session_.wait(on, session_.ask(on, std::move(request)));
  const auto& received = response.reply.offered().received();
  if (std::cmp_not_equal(received.size(), files.size())) throw Nonsense("list of files");
  std::vector<Lack> lacks;
  for (int i = 0; const Cargo* file : files) {
    const std::int64_t count = read_amount(received[i++]);
    if (count < file->parcel.size.count) lacks.push_back({file, count});
  }
  return lacks;
}

void Transfers::put(const Session::Try& on, const std::vector<Lack>& lacks) {
  Pipeline pipeline(session_, on);
  for (auto [file, offset] : lacks) {
    const auto check = [&, file](const Response& response) {
      if (!response.reply.is_damaged()) return;
      if (hash_of_file(file->path) != file->parcel.hash) {
        throw Error("`{}` changed while it was being sent.", file->path.string());
      }
      session_.fail(kSending, "A file arrived damaged. Check the machine's memory.");
    };
    while (offset < file->parcel.size.count) {
      wire::Request request;
      wire::Piece& piece = *request.mutable_put();
      next_piece(file->parcel, session_.window(true), offset, piece);
      const int size = piece.size();
      std::string payload = read_piece(file->path, piece.offset(), size);
      if (piece.is_slow() || on.link->is_backed_up()) payload = compressed(std::move(payload));
      pipeline.add(std::move(request), std::move(payload), size, check);
    }
  }
  pipeline.finish();
}

void Transfers::send(Holder holder, const std::vector<Cargo>& files, const std::stop_token& stop) {
  std::vector<const Cargo*> unsent;
  std::set<std::string_view> hashes{""};
  for (const Cargo& file : files) {
    if (hashes.insert(file.parcel.hash).second) unsent.push_back(&file);
  }
  session_.persist(kSending, stop, [&](const Session::Try& on) {
    while (!unsent.empty()) {
      // Tasks that start together often need the same file, which only one of them should send.
      std::vector<Lack> mine;
      std::vector<const Cargo*> theirs;
      const std::vector<Lack> lacks = offer(on, holder, unsent);
      std::unique_lock lock(mutex_);
      for (const Lack& lack : lacks) {
        claimed_.insert(lack.file->parcel.hash).second ? mine.push_back(lack)
                                                       : theirs.push_back(lack.file);
      }
      lock.unlock();
      {
        const absl::Cleanup release = [&] {
          const std::scoped_lock again(mutex_);
          for (const Lack& lack : mine) claimed_.erase(lack.file->parcel.hash);
          released_.notify_all();
        };
        put(on, mine);
      }
      unsent = theirs;
      lock.lock();
      released_.wait(lock, stop, [&] {
        return theirs.empty() || !claimed_.contains(theirs.front()->parcel.hash);
      });
    }
  });
}

void Transfers::fetch(const std::vector<Cargo>& files, const std::stop_token& stop) {
  const fs::path far_folder = session_.knowledge().files_folder;
  std::deque<Download> downloads;
  for (const Cargo& file : files) {
    if (file.parcel.hash.empty()) {
      make_private_folders(file.path);
    } else if (!is_shared(far_folder) || !copy_from(far_folder / file.parcel.hash, file)) {
      downloads.emplace_back(file);
    }
  }
  check_room(downloads);
  const auto finish_if_whole = [&](Download& download) {
    if (download.is_done || download.arrival.lacking() > 0 || download.finish()) return;
    session_.fail(kFetching, "A file arrived damaged. Check the machine's disk.");
  };
  session_.persist(kFetching, stop, [&](const Session::Try& on) {
    Pipeline pipeline(session_, on);
    for (Download& download : downloads) {
      finish_if_whole(download);
      const Parcel& parcel = download.file.parcel;
      for (std::int64_t offset = download.arrival.received(); offset < parcel.size.count;) {
        wire::Request request;
        next_piece(parcel, session_.window(false), offset, *request.mutable_get());
        const int size = request.get().size();
        pipeline.add(std::move(request), "", size, [&, size](Response response) {
          download.arrival.append(expanded(std::move(response.payload), size));
          finish_if_whole(download);
        });
      }
    }
    pipeline.finish();
  });
}

std::int64_t Transfers::measure_bandwidth(const std::stop_token& stop) {
  // Only what follows the warm-up counts, since TCP and the window start small.
  const Duration warm_up = 200ms + 8 * session_.knowledge().latency;
  constexpr auto kMeasuring = 500ms;
  double rate = 0;
  session_.persist("timing the link", stop, [&](const Session::Try& on) {
    Pipeline pipeline(session_, on);
    const Moment start = now();
    Moment from = start;
    std::int64_t bytes = 0;
    while (since(start) < warm_up + kMeasuring) {
      wire::Request request;
      request.set_ping(true);
      const std::int64_t size = session_.window(true).piece();
      pipeline.add(std::move(request), std::string(size, '\0'), size, [&, size](const Response&) {
        bytes += size;
        if (since(start) >= warm_up) return;
        from = now();
        bytes = 0;
      });
    }
    pipeline.finish();
    rate = bytes / to_seconds(since(from));
  });
  return std::max<std::int64_t>(1, rate);
}

}  // namespace gantry::remote
