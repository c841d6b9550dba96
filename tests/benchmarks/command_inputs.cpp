#include "tests/benchmarks/command_inputs.h"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <random>
#include <set>

#include "core/network/builder.h"
#include "core/network/formats/vef.h"
#include "core/run/store.h"
#include "remote/cuda/record.h"
#include "tests/formats/fixtures.h"

namespace gantry::bench {
namespace {
namespace fs = std::filesystem;

class Dice {
 public:
  int roll(int least, int most) { return least + random_() % (most - least + 1); }

  /// One or two numbers of the range, or none of an empty one.
  std::set<int> few(int least, int most) {
    return least > most ? std::set<int>{} : std::set{roll(least, most), roll(least, most)};
  }
  std::vector<std::string> parents(int stage) {
    std::vector<std::string> names;
    for (const int parent : few(std::max(0, stage - 30), stage - 1))
      names.push_back(fmt::format("s{}", parent));
    return names;
  }
  /// Their count, and then each behind `prefix`.
  std::string successors(int job, int jobs, const std::string& prefix) {
    const std::set<int> later = few(job + 1, std::min(job + 10, jobs));
    std::string text = std::to_string(later.size());
    for (const int other : later) text += fmt::format(" {}{}", prefix, other);
    return text;
  }
  /// A duration, and the needs of four resources.
  std::string requests() {
    return fmt::to_string(fmt::join(
        std::array{roll(1, 10), roll(0, 10), roll(0, 10), roll(0, 10), roll(0, 10)}, " "));
  }
  std::string noise(std::size_t size) {
    std::string bytes(size, '\0');
    std::ranges::generate(bytes, std::ref(random_));
    return bytes;
  }

 private:
  std::mt19937 random_;
};

}  // namespace

std::string tangled_workflow(int stages) {
  Dice dice;
  std::string text;
  for (int i = 0; i < stages; ++i) {
    text += fmt::format("[[stage]]\nname = 's{}'\nafter = {}\n", i, dice.parents(i));
    text += fmt::format("seconds = {}\n", dice.roll(1, 300));
    text += fmt::format("cores = {}\n", dice.roll(1, 3));
    text += fmt::format("memory = '{}GiB'\n", dice.roll(1, 6));
    if (i % 5 == 2) text += fmt::format("gpu_memory = '{}GiB'\n", dice.roll(1, 7));
  }
  return text;
}

std::string chain_workflow(int stages) {
  std::string text;
  for (int i = 0; i < stages; ++i) {
    text += fmt::format(
        "[[stage]]\nname = 's{0}'\ncommand = ['cp', '{{input}}', 's{0}']\noutputs = ['s{0}']\n", i);
    if (i > 0) text += fmt::format("after = ['s{}']\n", i - 1);
  }
  return text;
}

std::string psplib_text(int jobs) {
  Dice dice;
  std::string links, requests;
  for (int job = 1; job <= jobs; ++job) {
    links += fmt::format("{} 1 {}\n", job, dice.successors(job, jobs, ""));
    requests += fmt::format("{} 1 {}\n", job, dice.requests());
  }
  return fmt::format(
      "****\njobs : {}\n- renewable : 4 R\n- nonrenewable : 0 N\n- doubly constrained : 0 D\n"
      "PRECEDENCE RELATIONS:\njobnr.\n{}REQUESTS/DURATIONS:\n----\n{}"
      "RESOURCEAVAILABILITIES:\nR 1 R 2 R 3 R 4\n20 20 20 20\n****\n",
      jobs, links, requests);
}

std::string mplib_text(int projects) {
  constexpr int kJobs = 60;
  Dice dice;
  std::string text = fmt::format("{}\n4\n50 50 50 50\n", projects);
  for (int project = 1; project <= projects; ++project) {
    text += fmt::format("{} 0\n1 1 1 1\n", kJobs);
    for (int job = 1; job <= kJobs; ++job) {
      text += dice.requests() + ' ';
      text += dice.successors(job, kJobs, fmt::format("{}:", project)) + '\n';
    }
  }
  return text;
}

std::string wfformat_text(int tasks) {
  Dice dice;
  nlohmann::json file{{"name", "made-up"}, {"schemaVersion", "1.5"}};
  for (int i = 0; i < tasks; ++i) {
    const std::string id = fmt::format("s{}", i);
    file["workflow"]["specification"]["tasks"].push_back(
        {{"id", id}, {"name", id}, {"parents", dice.parents(i)}});
    file["workflow"]["execution"]["tasks"].push_back(
        {{"id", id}, {"runtimeInSeconds", dice.roll(1, 100)}});
  }
  return file.dump();
}

std::string recon_all_text(int stages) {
  std::string text;
  for (int i = 0; i <= stages; ++i)
    text += fmt::format("#@# Step {} Fri Jan 20 {:02}:{:02}:00 EST 2017\n", i, i / 60, i % 60);
  return text;
}

void write_dicom_export(const fs::path& folder, int patients) {
  constexpr int kSide = 64;
  Dice dice;
  for (int patient = 0; patient < patients; ++patient) {
    imaging::DicomFiles files{fmt::format("P{}", patient), fmt::format("1.2.{}", patient)};
    for (int first = 0; first < kSide; first += files.slices) {
      files.edit = [&](int slice, imaging::DicomTags& tags) {
        tags[0x00080018].second += fmt::format(".{}", first);
        tags[0x00200013].second = std::to_string(first + slice + 1);
        tags[0x00200032].second = fmt::format(R"(0\0\{})", 2 * (first + slice));
        tags[0x00280010].second = tags[0x00280011].second = {kSide, 0};
        tags[0x7fe00010].second = dice.noise(2 * kSide * kSide);
      };
      files.save(folder / files.patient, fmt::format("{}-", first));
    }
  }
}

std::string write_bids(const fs::path& folder, int subjects) {
  std::string list = "subject,path\n";
  for (int i = 0; i < subjects; ++i) {
    const fs::path scan = fmt::format("sub-{0}/anat/sub-{0}_T1w.nii", i);
    imaging::save(folder / scan, imaging::NiftiFile().put(352, {i}).bytes);
    list += fmt::format("{},{}\n", i, (folder.filename() / scan).string());
  }
  return list;
}

void write_random_trace(const fs::path& file, int messages) {
  constexpr int kRanks = 1024, kBytes = 1 << 16;
  constexpr double kMeanGap = kBytes / (12.5e9 * 2 / 3);
  Dice dice;
  network::TraceBuilder builder("random", "synthetic", kRanks);
  std::vector<std::pair<int, int>> sent;
  for (int i = 0; i < messages; ++i) {
    const int from = i % kRanks, to = (from + dice.roll(1, kRanks - 1)) % kRanks;
    builder.compute(from, kMeanGap * dice.roll(1, 1999) / 1000);
    builder.send(from, to, 0, kBytes);
    sent.emplace_back(from, to);
  }
  for (const auto& [from, to] : sent) builder.receive(to, from, 0);
  network::write_vef(std::move(builder).finish(), file);
}

void write_cuda_record(const fs::path& file, int round_trips) {
  constexpr std::chrono::microseconds kTrip{200};
  const auto section = std::make_unique<cuda::RecordSection>();
  section->magic = cuda::RecordSection::kMagic;
  section->count = round_trips;
  section->ended = round_trips * kTrip;
  for (int i = 0; i < round_trips; ++i) {
    section->phases.at(i) = {i * kTrip, (i + 1) * kTrip, 3, 1, 4096, 64, {}, kTrip, kTrip / 2};
  }
  imaging::save(file, {reinterpret_cast<const char*>(section.get()), sizeof *section});
}

void add_history(const fs::path& home, int runs) {
  constexpr int kEach = 10;
  Store store{Home(home)};
  const RunSettings settings = store.run(1).settings;
  const std::vector<Scan> scans = store.scans(1, 0, kEach - 1);
  const std::vector<Span> spans = store.timeline(1).spans;
  store.transaction([&] {
    for (int i = 0; i < runs; ++i) {
      const RunId run = store.add_run(settings);
      for (const Scan& scan : scans) store.put_scan(run, scan);
      for (const Span& span : std::span(spans).first(kEach)) store.add_attempt(run, span);
    }
  });
}

}  // namespace gantry::bench
