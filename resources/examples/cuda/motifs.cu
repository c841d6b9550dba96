// Motif search after CUDA-MEME: every word of the sequences is scored as a starting point, and
// expectation maximisation refines the best. Like mCUDA-MEME it uses all the GPUs that it sees,
// and its result does not depend on their number. Its kernels are long and its questions few.
//
//   nvcc -std=c++20 -O2 -cudart shared motifs.cu -o motifs
//   gantry exec -- ./motifs SEQUENCES
#include <numeric>

#include "common.cuh"
#include "motifs.cuh"

namespace motifs {
namespace {

constexpr int kFewestSequences = 8, kMostSequences = 1 << 17;
constexpr int kStartsAtOnce = 1 << 18, kRefinedStarts = 8, kCheckedStarts = 8, kMostRounds = 50;
/// Both for each sequence.
constexpr double kLeastGain = 1e-4, kMostError = 1e-4;

/// A GPU has all the sequences, and works on those from `first` on.
struct Gpu {
  int device, first, count;
  Word* words;
  int *weights, *scores;
  Expectation* sums;
};

struct Fit {
  Model model;
  Expectation sums;
};

class Search {
 public:
  explicit Search(int count) : count_(count), sequences_(count) {
    int devices = 0;
    check(cudaGetDeviceCount(&devices));
    devices = std::min(devices, count);
    std::fprintf(stderr, "GPUs in use: %d\n", devices);
    for (int device = 0; device < devices; ++device) {
      check(cudaSetDevice(device));
      const int first = count * device / devices, end = count * (device + 1) / devices;
      gpus_.push_back({device, first, end - first, upload(sequences_.words),
                       upload(sequences_.weights), allocate<int>(sequences_.words.size()),
                       allocate<Expectation>(1)});
    }
  }

  void run() const {
    const std::vector<int> scores = score_all_starts();
    std::vector<int> starts(scores.size());
    std::iota(starts.begin(), starts.end(), 0);
    std::ranges::partial_sort(starts, starts.begin() + kRefinedStarts, {},
                              [&](int start) { return std::pair(-scores[start], start); });
    starts.resize(kRefinedStarts);
    std::vector<Fit> fits;
    for (const int start : starts) {
      const Fit& fit = fits.emplace_back(refine(model_near(sequences_.words[start])));
      std::printf("Start %d, score %d: %s, log odds %.6f\n", start, scores[start],
                  consensus_of(fit.model).c_str(), log_odds_of(fit));
    }
    const Fit best = std::ranges::max(fits, {}, [&](const Fit& fit) { return log_odds_of(fit); });
    std::printf("%d sequences: found %s, planted %s\n", count_, consensus_of(best.model).c_str(),
                std::string(kPlanted).c_str());

    for (int i = 0; i < kCheckedStarts; ++i)
      starts.push_back(i * (scores.size() - 1) / (kCheckedStarts - 1));
    for (const int start : starts) {
      if (scores[start] != reference_score(sequences_, start))
        fail("Check FAILED: a score differs from the CPU's.");
    }
    if (!(expectation_error(sequences_, best.model, best.sums) < kMostError)) {
      fail("Check FAILED: the last E step differs from the CPU's.");
    }
    std::puts("Check passed: sampled scores and the last E step are the CPU's.");
  }

 private:
  double log_odds_of(const Fit& fit) const { return value_of(fit.sums.log_odds) / count_; }

  /// Sets every GPU to work before it waits for the first.
  template <class Launch, class Collect>
  void on_all_gpus(Launch launch, Collect collect) const {
    for (const Gpu& gpu : gpus_) {
      check(cudaSetDevice(gpu.device));
      launch(gpu);
      check(cudaGetLastError());
    }
    for (const Gpu& gpu : gpus_) {
      check(cudaSetDevice(gpu.device));
      collect(gpu);
    }
  }

  std::vector<int> score_all_starts() const {
    std::vector<int> scores;
    on_all_gpus(
        [&](const Gpu& gpu) {
          const int end = (gpu.first + gpu.count) * kPlaces;
          for (int first = gpu.first * kPlaces; first < end; first += kStartsAtOnce) {
            const int count = std::min(end - first, int{kStartsAtOnce});
            score_starts<<<blocks_for(count), kBlockThreads>>>(gpu.words, count_, gpu.weights,
                                                               first, count, gpu.scores);
          }
        },
        [&](const Gpu& gpu) {
          const std::vector part = download(gpu.scores + gpu.first * kPlaces, gpu.count * kPlaces);
          scores.insert(scores.end(), part.begin(), part.end());
        });
    return scores;
  }

  Fit fit_of(const Model& model) const {
    Fit fit{model, {}};
    on_all_gpus(
        [&](const Gpu& gpu) {
          check(cudaMemsetAsync(gpu.sums, 0, sizeof(Expectation)));
          expect<<<blocks_for(gpu.count), kBlockThreads>>>(gpu.words + gpu.first * kPlaces,
                                                           gpu.count, model, gpu.sums);
        },
        [&](const Gpu& gpu) {
          const Expectation part = download(gpu.sums, 1)[0];
          fit.sums.log_odds += part.log_odds;
          for (int i = 0; i < kWidth * 4; ++i)
            fit.sums.letters[i / 4][i % 4] += part.letters[i / 4][i % 4];
        });
    return fit;
  }

  Fit refine(const Model& start) const {
    Fit fit = fit_of(start);
    for (int round = 1; round < kMostRounds; ++round) {
      const double before = log_odds_of(fit);
      fit = fit_of(model_from(fit.sums, count_));
      if (log_odds_of(fit) - before < kLeastGain) break;
    }
    return fit;
  }

  int count_;
  Sequences sequences_;
  std::vector<Gpu> gpus_;
};

}  // namespace
}  // namespace motifs

int main(int count, char** arguments) {
  using namespace motifs;
  if (count != 2) {
    std::fputs("Usage: motifs SEQUENCES\n", stderr);
    return 2;
  }
  Search(parse_count(arguments[1], "sequences", kFewestSequences, kMostSequences)).run();
}
