#include "core/run/review.h"

#include <fmt/chrono.h>

#include <array>
#include <chrono>
#include <nlohmann/json.hpp>

#include "core/base/descriptor.h"
#include "core/base/result_files.h"
#include "core/run/corrections.h"
#include "core/run/identity.h"

namespace gantry {
namespace {
namespace fs = std::filesystem;
using OrderedJson = nlohmann::ordered_json;

constexpr std::string_view kReviewRecord = "review.json", kDamagedRecord = "review.damaged.json";
constexpr std::size_t kLargestRecord = 1 << 24;
constexpr std::string_view kChanged = "the labels or volumes changed after it";

Review review_in(const OrderedJson& entry) {
  for (const ReviewStatus status : {ReviewStatus::kAccepted, ReviewStatus::kRejected}) {
    if (entry.at("status").get<std::string>() != name_of(status)) continue;
    return {status, entry.at("reviewer"), entry.at("time"), entry.at("reason")};
  }
  return {.voided = entry.at("reason")};
}

std::string void_sentence(const Review& review, std::string_view cause) {
  return fmt::format("The {} by {} is void: {}.",
                     review.status == ReviewStatus::kAccepted ? "acceptance" : "rejection",
                     review.reviewer, cause);
}

OrderedJson read_entries(const fs::path& results) {
  return OrderedJson::parse(read_text(results / kReviewRecord, kLargestRecord))
      .get<OrderedJson::array_t>();
}

void append(const fs::path& results, OrderedJson entry) {
  OrderedJson entries = OrderedJson::array();
  try {
    if (fs::exists(results / kReviewRecord)) entries = read_entries(results);
  } catch (const OrderedJson::exception&) {
    Results(results).mark({{file_mark(kDamagedRecord), "review"}});
    fs::rename(results / kReviewRecord, results / kDamagedRecord);
  }
  if (entries.empty()) Results(results).mark({{file_mark(kReviewRecord), "review"}});
  entries.push_back(std::move(entry));
  replace_text(results / kReviewRecord,
               entries.dump(2, ' ', false, OrderedJson::error_handler_t::replace) + '\n');
}

}  // namespace

std::string_view name_of(ReviewStatus status) {
  return std::array{"unreviewed", "accepted", "rejected"}.at(static_cast<std::size_t>(status));
}

std::string fingerprint(const fs::path& results) {
  std::string hashes;
  for (const auto file : {kLabelsFile, kNativeLabelsFile, kStatisticsFile, kVolumesFile}) {
    hashes += hash_if_present(results / file) + ' ';
  }
  return hash_of(hashes);
}

std::string review_time() {
  return fmt::format("{:%FT%TZ}",
                     std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()));
}

Review read_review(const fs::path& results) {
  try {
    if (!fs::exists(results / kReviewRecord)) return {};
    const OrderedJson entries = read_entries(results);
    const OrderedJson& last = entries.at(entries.size() - 1);
    Review review = review_in(last);
    if (review.status == ReviewStatus::kUnreviewed || last.at("results") == fingerprint(results)) {
      return review;
    }
    return {.voided = void_sentence(review, kChanged), .has_lapsed = true};
  } catch (const std::exception&) {
    return {.voided = fmt::format("{} cannot be read, so no verdict holds.", kReviewRecord),
            .has_lapsed = true};
  }
}

void add_review(const fs::path& results, const Review& review) {
  append(results, {{"status", name_of(review.status)},
                   {"reviewer", review.reviewer},
                   {"time", review.time},
                   {"reason", review.reason},
                   {"results", fingerprint(results)}});
}

void void_review(const fs::path& results, std::string_view cause) {
  const Review review = read_review(results);
  if (review.status == ReviewStatus::kUnreviewed && !review.has_lapsed) return;
  append(results, {{"status", name_of(ReviewStatus::kUnreviewed)},
                   {"time", review_time()},
                   {"reason", review.has_lapsed ? review.voided : void_sentence(review, cause)}});
}

}  // namespace gantry
