// When a copy may return, and when it may read or write the program's memory, follows "API
// synchronization behavior" in the runtime's manual. It waits for the server only where a program
// could tell the difference.
#include "remote/cuda/client/transfer.h"

namespace gantry::cuda::client {
namespace {

using request::Wait;

/// So few requests always fit into the link's buffers, so nobody has to read while they are sent.
constexpr std::uint64_t kFewPieces = 8;
/// Between two devices, data rests here in parts of this size.
constexpr std::uint64_t kRelayBytes = 32 << 20;

struct Offset {
  std::uint64_t bytes, rows, slices;
};

/// Cuts the box into whole rows of one slice, or parts of one row, of at most `most_bytes`.
template <class Visit>
void for_each_piece(Extent extent, std::uint64_t most_bytes, Visit visit) {
  const std::uint64_t width = std::min(extent.width, most_bytes);
  const std::uint64_t rows = width < extent.width ? 1 : most_bytes / width;
  for (Offset at{}; at.slices < extent.slices; ++at.slices) {
    for (at.rows = 0; at.rows < extent.rows; at.rows += rows) {
      for (at.bytes = 0; at.bytes < extent.width; at.bytes += width) {
        visit(at, Extent{std::min(width, extent.width - at.bytes),
                         std::min(rows, extent.rows - at.rows)});
      }
    }
  }
}

Place moved(const Place& place, Offset by) { return place.moved(by.bytes, by.rows, by.slices); }

HostRows rows_at(const Place& host, Offset at, Extent piece) {
  return {pointer_to<char*>(moved(host, at).address), host.pitch, piece.width, piece.rows};
}

void check(const Side& side, Extent extent) {
  if (side.place.array) {
    return require(look_up(tables().arrays, side.place.array).shape.holds(side.place, extent));
  }
  require(extent.is_one_row() || side.place.pitch >= extent.width, cudaErrorInvalidPitchValue);
  const Range span = side.place.span(extent);
  require(side.place.address != 0 && side.place.has_room_for(extent) && span.size != UINT64_MAX);
  require(!side.device || side.is_symbol || is_allocated(*side.device, span));
}

void wait_for(const Stream& stream) { stream.device->wait(Wait::kStream, stream.id); }

/// The stream in which `device` does its part. A stream of another device has to be waited for.
Stream stream_on(Device* device, const Stream& stream) {
  return device == stream.device ? stream : Stream{device};
}

void upload(const Stream& stream, const Place& to, const Place& from, Extent extent,
            bool reads_when_due) {
  Connection& link = stream.device->link();
  std::string scratch;
  for_each_piece(extent, kPieceBytes, [&](Offset at, Extent piece) {
    const HostRows rows = rows_at(from, at, piece);
    const request::Upload request{{},
                                  stream.id,
                                  moved(to, at),
                                  static_cast<std::uint32_t>(piece.width),
                                  static_cast<std::uint32_t>(piece.rows),
                                  reads_when_due ? link.add_errand({{}, rows}) : 0};
    if (reads_when_due) return link.post(request);
    link.upload(request, rows.packed(scratch));
  });
}

void download(const Stream& stream, const Place& to, const Place& from, Extent extent, bool waits) {
  Connection& link = stream.device->link();
  std::uint64_t pieces = 0;
  for_each_piece(extent, kPieceBytes, [&](Offset, Extent) { ++pieces; });
  for_each_piece(extent, kPieceBytes, [&](Offset at, Extent piece) {
    link.download({{},
                   stream.id,
                   moved(from, at),
                   static_cast<std::uint32_t>(piece.width),
                   static_cast<std::uint32_t>(piece.rows),
                   0,
                   waits && pieces <= kFewPieces},
                  rows_at(to, at, piece));
  });
  if (waits) wait_for(stream);
}

void upload_in_order(const Stream& stream, const Place& to, const Place& from, Extent extent,
                     bool is_async) {
  Connection& link = stream.device->link();
  const Range source = from.span(extent);
  const bool is_source_pinned = is_pinned(source);
  // An earlier download or callback may be what fills the source.
  const bool is_unready = link.may_write(source);
  if (is_async && is_source_pinned) return upload(stream, to, from, extent, is_unready);
  if (is_unready && (!is_async || source.size > kSmallCopyBytes)) wait_for(stream);
  upload(stream, to, from, extent, false);
  if (is_async) return;
  if (is_source_pinned || has_several_threads() || link.has_unfinished_business()) {
    return wait_for(stream);
  }
  // Nothing here depends on the stream, so it is enough that the server waits.
  link.post(Wait{{}, stream.id, Wait::kStream, false});
}

void relay(const Stream& stream, const Side& to, const Side& from, Extent extent) {
  const Stream source = stream_on(from.device, stream), target = stream_on(to.device, stream);
  std::string buffer;
  for_each_piece(extent, kRelayBytes, [&](Offset at, Extent piece) {
    buffer.resize(piece.width * piece.rows);
    const Place here{word_of(buffer.data()), piece.width};
    download(source, here, moved(from.place, at), piece, true);
    upload(target, moved(to.place, at), here, piece, false);
  });
  wait_for(target);
}

template <class Visit>
void for_each_row(Extent extent, Visit visit) {
  for (std::uint64_t slice = 0; slice < extent.slices; ++slice) {
    for (std::uint64_t row = 0; row < extent.rows; ++row) visit(Offset{0, row, slice});
  }
}

/// A box without gaps is one long row, which needs no packing.
Extent flattened(const Side& to, const Side& from, Extent extent) {
  const auto is_packed = [&](const Place& place) {
    return !place.array && place.pitch == extent.width &&
           (extent.slices == 1 || place.slice_rows == extent.rows);
  };
  if (!is_packed(to.place) || !is_packed(from.place)) return extent;
  return {extent.width * extent.rows * extent.slices};
}

}  // namespace

void transfer(const Side& to, const Side& from, Extent extent, Order order) {
  const Stream stream = stream_of(order.value_or(nullptr));
  stream.device->link().check();
  if (extent.is_empty()) return;
  check(to, extent);
  check(from, extent);
  extent = flattened(to, from, extent);

  Device* const device = to.device ? to.device : from.device;
  const bool is_on_one = !to.device || !from.device || to.device == from.device;
  const bool is_foreign = device != stream.device || !is_on_one;
  if (is_foreign) wait_for(stream);
  if (!device) {
    for_each_row(extent, [&](Offset at) {
      std::memmove(pointer_to(moved(to.place, at).address),
                   pointer_to(moved(from.place, at).address), extent.width);
    });
    return;
  }
  if (!is_on_one) return relay(stream, to, from, extent);

  const Stream own = stream_on(device, stream);
  if (!to.device) {
    const bool is_async = order && !is_foreign && is_pinned(to.place.span(extent));
    return download(own, to.place, from.place, extent, !is_async);
  }
  if (!from.device) {
    upload_in_order(own, to.place, from.place, extent, order && !is_foreign);
  } else {
    device->link().post(request::Copy{{}, own.id, to.place, from.place, extent});
  }
  if (is_foreign) wait_for(own);
}

void fill(const Side& to, Extent extent, int byte, Order order) {
  const Stream stream = stream_of(order.value_or(nullptr));
  stream.device->link().check();
  if (extent.is_empty()) return;
  check(to, extent);
  require(to.device || is_pinned(to.place.span(extent)));
  if (to.device != stream.device) wait_for(stream);
  if (!to.device) {
    for_each_row(extent, [&](Offset at) {
      std::memset(pointer_to(moved(to.place, at).address), byte, extent.width);
    });
    return;
  }
  const Stream own = stream_on(to.device, stream);
  to.device->link().post(request::Fill{
      {}, own.id, to.place, flattened(to, to, extent), static_cast<unsigned char>(byte)});
  if (to.device != stream.device) wait_for(own);
}

}  // namespace gantry::cuda::client
