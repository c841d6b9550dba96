// Tags are those of DICOM PS3.6, and the functional groups of multi-frame files PS3.3, C.7.6.16.
#include "app/dicom/decode.h"

#include <gdcmPixmapReader.h>
#include <gdcmSequenceOfItems.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <istream>
#include <ranges>

#include "core/base/text.h"
#include "core/imaging/formats/binary.h"

namespace gantry::dicom {
namespace {

using gdcm::DataSet;
using gdcm::Tag;
using imaging::DicomFrame;
using imaging::DicomHeader;

constexpr int kMostFrames = 1 << 16;

std::string_view bytes_of(const DataSet& tags, const Tag& tag) {
  const gdcm::ByteValue* value =
      tags.FindDataElement(tag) ? tags.GetDataElement(tag).GetByteValue() : nullptr;
  return value == nullptr ? "" : std::string_view(value->GetPointer(), value->GetLength());
}

std::string text_of(const DataSet& tags, const Tag& tag) {
  constexpr std::size_t kLongestText = 256;
  const std::string_view bytes = bytes_of(tags, tag).substr(0, kLongestText);
  return std::string(trimmed(bytes.substr(0, bytes.find('\0'))));
}

template <class T>
T binary_of(const DataSet& tags, const Tag& tag) {
  const auto bytes = std::as_bytes(std::span(bytes_of(tags, tag)));
  return bytes.size() < sizeof(T) ? T{} : imaging::load<T>(bytes, 0, std::endian::native);
}

/// None unless all are numbers. Some programs write them with their locale's decimal comma.
std::vector<double> numbers_of(const DataSet& tags, const Tag& tag) {
  std::string text = text_of(tags, tag);
  std::ranges::replace(text, ',', '.');
  std::erase(text, '+');
  std::vector<double> numbers;
  for (const auto part : std::views::split(text, '\\')) {
    const std::string_view word = trimmed({part.begin(), part.end()});
    double& number = numbers.emplace_back();
    const auto [end, error] = std::from_chars(word.begin(), word.end(), number);
    if (error != std::errc() || end != word.end() || !std::isfinite(number)) return {};
  }
  return numbers;
}

double number_of(const DataSet& tags, const Tag& tag, double otherwise = 0) {
  const std::vector<double> numbers = numbers_of(tags, tag);
  return numbers.empty() ? otherwise : numbers[0];
}

std::int64_t integer_of(const DataSet& tags, const Tag& tag) {
  return std::llround(std::clamp<double>(number_of(tags, tag), INT32_MIN, UINT32_MAX));
}

std::vector<DataSet> items_of(const DataSet& tags, const Tag& tag) {
  std::vector<DataSet> items;
  if (!tags.FindDataElement(tag)) return items;
  if (const auto sequence = tags.GetDataElement(tag).GetValueAsSQ()) {
    for (const gdcm::Item& item : sequence->Items) items.push_back(item.GetNestedDataSet());
  }
  return items;
}

/// Takes over what `tags` states, and keeps the rest.
void update(DicomFrame& frame, const DataSet& tags) {
  for (const auto& [tag, numbers] : {std::pair{Tag(0x20, 0x32), &frame.position},
                                     {Tag(0x20, 0x37), &frame.orientation},
                                     {Tag(0x28, 0x30), &frame.spacing}}) {
    if (tags.FindDataElement(tag)) *numbers = numbers_of(tags, tag);
  }
  frame.intercept = number_of(tags, {0x28, 0x1052}, frame.intercept);
  frame.slope = number_of(tags, {0x28, 0x1053}, frame.slope);
  frame.echo_time = number_of(tags, {0x18, 0x81}, frame.echo_time);
  if (const auto time = binary_of<double>(tags, {0x18, 0x9082}); time > 0) frame.echo_time = time;
  if (tags.FindDataElement(Tag(8, 0x9208))) frame.component = text_of(tags, {8, 0x9208});
}

DicomFrame with_groups(DicomFrame frame, const DataSet& groups) {
  // Plane position and orientation, pixel measures, value transformation, echo, frame type.
  for (const Tag& group : {Tag(0x20, 0x9113), Tag(0x20, 0x9116), Tag(0x28, 0x9110),
                           Tag(0x28, 0x9145), Tag(0x18, 0x9114), Tag(0x18, 0x9226)}) {
    for (const DataSet& item : items_of(groups, group)) update(frame, item);
  }
  return frame;
}

std::vector<DicomFrame> frames_of(const DataSet& tags) {
  DicomFrame common;
  update(common, tags);
  for (const DataSet& shared : items_of(tags, {0x5200, 0x9229})) {
    common = with_groups(common, shared);
  }
  const auto count = std::clamp<std::int64_t>(integer_of(tags, {0x28, 8}), 1, kMostFrames);
  // One position for many frames does not say which way they are stacked.
  if (count > 1) common.position.clear();
  std::vector<DicomFrame> frames(count, common);
  const std::vector<DataSet> own = items_of(tags, {0x5200, 0x9230});
  for (std::size_t i = 0; i < std::min(own.size(), frames.size()); ++i) {
    frames[i] = with_groups(common, own[i]);
  }
  return frames;
}

/// The standard count and Philips's and GE's own. They differ where a scanner drops outer slices.
std::int64_t stated_slices(const DataSet& tags) {
  std::vector<std::int64_t> counts{integer_of(tags, {0x20, 0x1002})};
  if (text_of(tags, {0x2001, 0x10}) == "Philips Imaging DD 001") {
    counts.push_back(binary_of<std::int32_t>(tags, {0x2001, 0x1018}));
  }
  if (text_of(tags, {0x21, 0x10}) == "GEMS_RELA_01") {
    counts.push_back(binary_of<std::int16_t>(tags, {0x21, 0x104f}));
  }
  std::erase(counts, 0);
  return counts.empty() ? 0 : std::ranges::min(counts);
}

DicomHeader header_of(const DataSet& tags) {
  const auto text = [&](int group, int element) { return text_of(tags, Tag(group, element)); };
  DicomHeader header{
      .character_set = text(8, 5),
      .patient = text(0x10, 0x20),
      .person = text(0x10, 0x10),
      .study = text(0x20, 0xd),
      .date = text(8, 0x20),
      .study_description = text(8, 0x1030),
      .series = text(0x20, 0xe),
      .modality = text(8, 0x60),
      .description = text(8, 0x103e),
      .protocol = text(0x18, 0x1030),
      .sequence = text(0x18, 0x24) + text(0x18, 0x9005),
      .acquisition_type = text(0x18, 0x23),
      .image_type = text(8, 8),
      .contrast_agent = items_of(tags, {0x18, 0x12}).empty() ? text(0x18, 0x10) : "yes",
      .photometry = text(0x28, 4),
      .number = integer_of(tags, {0x20, 0x11}),
      .instance = integer_of(tags, {0x20, 0x13}),
      .stated_slices = stated_slices(tags),
      .rows = binary_of<std::uint16_t>(tags, {0x28, 0x10}),
      .columns = binary_of<std::uint16_t>(tags, {0x28, 0x11})};
  if (header.rows > 0 && header.columns > 0) header.frames = frames_of(tags);
  return header;
}

}  // namespace

DicomHeader read_header(Source& source) {
  const std::string start(source.start(imaging::kDicomMarkBytes));
  if (!imaging::starts_as_dicom(start)) return {.is_damaged = source.is_damaged()};
  const auto read_up_to = [&](gdcm::Reader& reader, const Tag& end) {
    source.pubseekpos(0);
    std::istream stream(&source);
    reader.SetStream(stream);
    return reader.ReadUpToTag(end, {end});
  };
  gdcm::Reader whole;
  const bool is_whole = read_up_to(whole, {0x7fe0, 0x10});
  // What is left of a damaged file may still say whose it is.
  gdcm::Reader part;
  if (!is_whole) read_up_to(part, {0x20, 0x14});
  const gdcm::File& file = (is_whole ? whole : part).GetFile();
  DicomHeader header = header_of(file.GetDataSet());
  std::string kind = text_of(file.GetDataSet(), {8, 0x16});
  if (kind.empty()) kind = text_of(file.GetHeader(), {2, 2});
  constexpr std::string_view kMrImage = "1.2.840.10008.5.1.4.1.1.4";
  // Then the enhanced kind, and that converted from the first.
  const bool may_be_mr = kind == kMrImage || kind == std::string(kMrImage) + ".1" ||
                         kind == std::string(kMrImage) + ".4" ||
                         (kind.empty() && start.ends_with("DICM"));
  header.is_damaged = may_be_mr && (!is_whole || header.frames.empty());
  return header;
}

std::optional<imaging::DicomPixels> read_pixels(Source& source, std::int64_t count) {
  std::istream stream(&source);
  gdcm::PixmapReader reader;
  reader.SetStream(stream);
  if (!reader.Read() || source.is_damaged()) return {};
  // GDCM reads a value from the lowest bits, wherever its high bit is said to be.
  const DataSet& tags = reader.GetFile().GetDataSet();
  const int stored = binary_of<std::uint16_t>(tags, {0x28, 0x101});
  if (stored > 0 && binary_of<std::uint16_t>(tags, {0x28, 0x102}) >= stored &&
      stored < binary_of<std::uint16_t>(tags, {0x28, 0x100}))
    return {};
  const gdcm::Pixmap& image = reader.GetPixmap();
  const gdcm::PixelFormat format = image.GetPixelFormat();
  const std::size_t size = count * format.GetPixelSize();
  if (format.GetSamplesPerPixel() != 1 || image.GetBufferLength() != size) return {};
  if (const auto* plain = image.GetDataElement().GetByteValue();
      plain != nullptr && plain->GetLength() < size) {
    return {};
  }
  imaging::DicomPixels pixels{format.GetPixelSize(), format.GetPixelRepresentation() != 0,
                              std::string(size, '\0')};
  if (!image.GetBuffer(pixels.values.data())) return {};
  return pixels;
}

}  // namespace gantry::dicom
