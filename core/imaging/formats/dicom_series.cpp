// Sorts DICOM files into series, and finds each study's T1.
#include <xxhash.h>

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <span>

#include "core/base/text.h"
#include "core/imaging/formats/dicom_listing.h"
#include "core/imaging/formats/dicom_text.h"
#include "core/imaging/formats/names.h"

namespace gantry::imaging {
namespace {

namespace fs = std::filesystem;
using Files = std::vector<const DicomFile*>;

std::string readable(const DicomHeader& header, const std::string& text) {
  return from_dicom_text(text, header.character_set);
}

/// "Lovelace^Ada^^" gives "Lovelace, Ada".
std::string person_of(std::string name) {
  if (const auto family = name.find('^'); family != std::string::npos) name.insert(family, ",");
  std::ranges::replace(name, '^', ' ');
  name.erase(name.find_last_not_of(", ") + 1);
  return name.erase(0, name.find_first_not_of(", "));
}

/// Some anonymisers give every patient's series the same UID.
std::string identity_of(const DicomHeader& header) {
  return fmt::format("{}\n{}\n{}\n{}\n{}\n{}", header.patient, header.person, header.study,
                     header.date, header.series, header.number);
}

/// "M" for the magnitude, or else the first letter of phase, real or imaginary.
char component_of(const DicomHeader& header, const DicomFrame& frame) {
  const std::string type =
      '\\' + (frame.component.empty() ? header.image_type : frame.component) + '\\';
  if (mentions(type, {R"(\P\)", R"(\PHASE)"})) return 'P';
  if (mentions(type, {R"(\R\)", R"(\REAL\)"})) return 'R';
  return mentions(type, {R"(\I\)", R"(\IMAGINARY\)"}) ? 'I' : 'M';
}

DicomSeries describe(const DicomHeader& header, char component, double echo_time) {
  DicomSeries series;
  // The UIDs are the hash's salt: only who has the files can test a guess at the name.
  const std::string identity = fmt::format("{}\n{}{}", identity_of(header), component, echo_time);
  series.key = fmt::format("{:016x}", XXH3_64bits(identity.data(), identity.size()));
  series.uid = header.series;
  series.patient = readable(header, header.patient);
  series.person = person_of(readable(header, header.person));
  std::ranges::copy_if(header.date, std::back_inserter(series.date),
                       [](char c) { return c >= '0' && c <= '9'; });
  series.study =
      fmt::format("{}/{}/{}/{}", series.patient, series.person, series.date, header.study);
  series.study_description = readable(header, header.study_description);
  series.number = header.number;
  series.modality = header.modality.empty() ? "MR" : readable(header, header.modality);
  series.description =
      readable(header, header.description.empty() ? header.protocol : header.description);
  series.echo_time = echo_time;
  const std::string names =
      lower_case(header.description + ' ' + header.protocol + ' ' + header.sequence);
  series.is_localiser = mentions(names + lower_case(header.image_type),
                                 {"localizer", "localiser", "scout", "survey", "setter"});
  series.named_t1 = (is_named_t1(names) || is_named_t1(lower_case(header.description))) &&
                    !series.is_localiser && !mentions(header.image_type, {"MAP"});
  series.has_contrast_agent = !std::set<std::string>{"", "0", "n", "no", "none", "n/a"}.contains(
      lower_case(header.contrast_agent));
  series.three_dimensional = header.acquisition_type == "3D";
  series.derived = mentions(header.image_type, {"DERIVED"});
  series.magnitude = component == 'M';
  return series;
}

/// Slices missing from a series' ends leave no gap to be seen.
bool lacks_slices(const Files& files) {
  std::set<std::pair<std::int64_t, std::vector<double>>> frames;
  for (const DicomFile* file : files) {
    for (const DicomFrame& frame : file->second.frames) {
      frames.emplace(file->second.instance, frame.position);
    }
  }
  if (frames.empty()) return false;
  const std::int64_t count = std::ssize(frames);
  const bool starts_at_two = frames.begin()->first == 2 && frames.rbegin()->first == count + 1;
  // The scanner may have counted echoes that were not exported.
  const std::int64_t stated = files[0]->second.stated_slices;
  return starts_at_two || (count < stated && stated % count != 0);
}

/// `files` share an identity. The damaged ones belong to every echo.
void add_echoes(const Files& files, std::vector<DicomSeries>& all) {
  std::map<std::pair<char, double>, DicomSeries> echoes;
  const auto echo = [&](const DicomHeader& header, const DicomFrame& frame) -> DicomSeries& {
    const char component = component_of(header, frame);
    const auto [place, is_new] = echoes.try_emplace({component, frame.echo_time});
    if (is_new) place->second = describe(header, component, frame.echo_time);
    return place->second;
  };
  Files damaged;
  for (const DicomFile* file : files) {
    const auto& [path, header] = *file;
    if (header.is_damaged) damaged.push_back(file);
    const int frames = header.is_damaged ? 0 : header.frames.size();
    for (int index = 0; index < frames; ++index) {
      std::vector<DicomImage>& images = echo(header, header.frames[index]).images;
      if (images.empty() || images.back().file != path) {
        images.push_back({path, header.instance, header.rows, header.columns, frames});
        images.back().is_grey = !mentions(header.photometry, {"RGB", "YBR", "PALETTE"});
      }
      DicomSlice& slice = images.back().slices.emplace_back(header.frames[index], index);
      // Its lowest values are shown as white.
      if (header.photometry == "MONOCHROME1") slice.slope *= -1;
    }
  }
  if (echoes.empty()) echo(files[0]->second, {});
  const bool is_short = lacks_slices(files);
  for (auto& [which, series] : echoes) {
    for (const DicomFile* file : damaged) {
      series.images.push_back({.file = file->first, .is_damaged = true});
    }
    series.lacks_slices = is_short;
    std::ranges::sort(series.images, {},
                      [](const DicomImage& image) { return std::tie(image.instance, image.file); });
    all.push_back(std::move(series));
  }
}

/// Narrows one study's series, skipping any preference that none of them meets.
void mark_likeliest_t1(std::vector<DicomSeries*> left) {
  const auto prefer = [&](auto wanted) {
    if (std::ranges::any_of(left, wanted)) std::erase_if(left, std::not_fn(wanted));
  };
  prefer([](const DicomSeries* series) { return series->modality == "MR"; });
  prefer([](const DicomSeries* series) { return !series->is_localiser; });
  prefer([](const DicomSeries* series) { return series->named_t1; });
  prefer([](const DicomSeries* series) { return series->magnitude; });
  // Without a name to go by, these could as well settle on a T2.
  if (left[0]->named_t1) {
    prefer([](const DicomSeries* series) { return series->three_dimensional; });
    prefer([](const DicomSeries* series) { return !series->derived; });
    prefer([](const DicomSeries* series) { return !series->has_contrast_agent; });
    // Some scanners give all of a study's series one protocol name.
    prefer([](const DicomSeries* series) { return is_named_t1(lower_case(series->description)); });
  }
  // A reference picture may lack the echo time, and so seem to be the first echo.
  prefer([](const DicomSeries* series) {
    return series->images.size() > 2 || series->images[0].slices.size() != 1;
  });
  // Of one series' echoes, the first has the most T1 contrast.
  const auto later = std::ranges::unique(
      left, {}, [](const DicomSeries* series) { return std::tie(series->uid, series->number); });
  left.erase(later.begin(), later.end());
  for (DicomSeries* series : left) {
    series->may_be_t1 = true;
    series->is_t1 = series->modality == "MR" && (series->named_t1 || left.size() == 1);
  }
}

}  // namespace

std::vector<DicomSeries> group_series(const std::vector<DicomFile>& files) {
  std::map<std::string, Files> by_identity;
  std::map<fs::path, std::set<std::string>> in_folder;
  Files nameless;
  for (const DicomFile& file : files) {
    const auto& [path, header] = file;
    if (header.is_damaged && header.instance == 0) {
      nameless.push_back(&file);
    } else if (header.is_damaged || !header.frames.empty()) {
      by_identity[identity_of(header)].push_back(&file);
      in_folder[path.parent_path()].insert(identity_of(header));
    }
  }
  // A file that ends before it says whose it is can be placed only among files of one series.
  for (const DicomFile* file : nameless) {
    const std::set<std::string>& near = in_folder[file->first.parent_path()];
    if (near.size() == 1) by_identity[*near.begin()].push_back(file);
    if (in_folder.size() == 1 && near.empty()) by_identity[""].push_back(file);
  }
  std::vector<DicomSeries> all;
  for (const auto& [identity, own] : by_identity) add_echoes(own, all);
  std::ranges::stable_sort(all, {}, [](const DicomSeries& series) {
    return std::tie(series.patient, series.person, series.date, series.study, series.number);
  });
  std::map<std::string, std::vector<DicomSeries*>> studies;
  for (DicomSeries& series : all) studies[series.study].push_back(&series);
  for (const auto& [study, series] : studies) mark_likeliest_t1(series);
  return all;
}

}  // namespace gantry::imaging
