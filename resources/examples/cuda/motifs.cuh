// A motif that occurs once in each DNA sequence (MEME's OOPS model): the kernels, the sequences,
// and a reference for each kernel.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "exact.cuh"

namespace motifs {

constexpr int kLength = 200, kWidth = 16, kPlaces = kLength - kWidth + 1;
constexpr std::string_view kLetters = "ACGT", kPlanted = "TGACGTCATTAGCGAC";
constexpr int kMutatedPercent = 15;

/// The letters from one place of a sequence on, two bits each, the first lowest.
using Word = std::uint32_t;

__host__ __device__ inline int letter_of(Word word, int column) { return word >> 2 * column & 3; }

/// How much likelier each letter is in each column of the motif than in the background.
struct Model {
  float odds[kWidth][4];
};

/// What the sequences say, if the model is true.
struct Expectation {
  Exact letters[kWidth][4];
  Exact log_odds;
};

/// Scores each of `count` words from `first` on as a starting point: its best match in every
/// sequence makes an alignment, whose score is the sum of `weights` over its counts of letters.
__global__ void score_starts(const Word* words, int sequences, const int* weights, int first,
                             int count, int* scores) {
  const int start = blockIdx.x * blockDim.x + threadIdx.x;
  if (start >= count) return;
  const Word seed = words[first + start];
  int letters[kWidth][4] = {};
  for (const Word* word = words; word < words + sequences * kPlaces; word += kPlaces) {
    int best = (kWidth + 1) * kLength;  // The mismatches, and then the place.
    for (int place = 0; place < kPlaces; ++place) {
      const Word differing = word[place] ^ seed;
      const int rank = __popc((differing | differing >> 1) & 0x55555555) * kLength + place;
      best = rank < best ? rank : best;
    }
    const Word match = word[best % kLength];
    for (int column = 0; column < kWidth; ++column) ++letters[column][letter_of(match, column)];
  }
  int score = 0;
  for (const auto& column : letters) {
    for (const int seen : column) score += weights[seen];
  }
  scores[first + start] = score;
}

/// The E step, with a thread for each sequence.
__global__ void expect(const Word* words, int sequences, Model model, Expectation* sums) {
  const int sequence = blockIdx.x * blockDim.x + threadIdx.x;
  if (sequence >= sequences) return;
  float letters[kWidth][4] = {}, total = 0;
  for (int place = 0; place < kPlaces; ++place) {
    const Word word = words[sequence * kPlaces + place];
    float odds = 1;
    for (int column = 0; column < kWidth; ++column)
      odds *= model.odds[column][letter_of(word, column)];
    for (int column = 0; column < kWidth; ++column)
      letters[column][letter_of(word, column)] += odds;
    total += odds;
  }
  for (int column = 0; column < kWidth; ++column) {
    for (int letter = 0; letter < 4; ++letter) {
      add_exactly(&sums->letters[column][letter], letters[column][letter] / total);
    }
  }
  add_exactly(&sums->log_odds, logf(total / kPlaces));
}

/// The same random sequences each time, each with a mutated copy of the planted motif.
struct Sequences {
  explicit Sequences(int count) {
    std::mt19937 random;
    for (int sequence = 0; sequence < count; ++sequence) {
      std::string& text = texts.emplace_back(kLength, ' ');
      for (char& letter : text) letter = kLetters[random() % 4];
      for (int column = 0, place = random() % kPlaces; column < kWidth; ++column) {
        if (random() % 100 >= kMutatedPercent) text[place + column] = kPlanted[column];
      }
      Word word = 0;
      for (int end = 1; end <= kLength; ++end) {
        word = word >> 2 | static_cast<Word>(kLetters.find(text[end - 1])) << 2 * (kWidth - 1);
        if (end >= kWidth) words.push_back(word);
      }
    }
    // A column's log likelihood ratio is the sum of n log(4n / sequences) over its letters.
    constexpr double kScale = 1 << 20;
    weights.push_back(0);
    for (int seen = 1; seen <= count; ++seen) {
      const double share = static_cast<double>(seen) / count;
      weights.push_back(std::lround(kScale * share * std::log(4 * share)));
    }
  }

  std::vector<std::string> texts;
  std::vector<Word> words;
  std::vector<int> weights;
};

/// `score_starts` for one start, from the letters themselves.
inline int reference_score(const Sequences& sequences, int start) {
  const char* seed = sequences.texts[start / kPlaces].data() + start % kPlaces;
  std::array<std::array<int, 4>, kWidth> letters{};
  for (const std::string& text : sequences.texts) {
    int best = 0, most = -1;
    for (int place = 0; place < kPlaces; ++place) {
      char same = 0;
      for (int column = 0; column < kWidth; ++column) same += text[place + column] == seed[column];
      if (same > most) best = place, most = same;
    }
    for (int column = 0; column < kWidth; ++column)
      ++letters[column][kLetters.find(text[best + column])];
  }
  int score = 0;
  for (const auto& column : letters) {
    for (const int seen : column) score += sequences.weights[seen];
  }
  return score;
}

/// How far `sums` is from the E step in double precision, at most, for each sequence.
inline double expectation_error(const Sequences& sequences, const Model& model,
                                const Expectation& sums) {
  std::array<std::array<double, 4>, kWidth> letters{};
  double log_odds = 0;
  for (const std::string& text : sequences.texts) {
    std::array<int, kLength> codes{};
    std::ranges::transform(text, codes.begin(), [](char letter) { return kLetters.find(letter); });
    std::array<double, kPlaces> odds{};
    double total = 0;
    for (int place = 0; place < kPlaces; ++place) {
      odds[place] = 1;
      for (int column = 0; column < kWidth; ++column)
        odds[place] *= model.odds[column][codes[place + column]];
      total += odds[place];
    }
    for (int place = 0; place < kPlaces; ++place) {
      const double chance = odds[place] / total;
      for (int column = 0; column < kWidth; ++column)
        letters[column][codes[place + column]] += chance;
    }
    log_odds += std::log(total / kPlaces);
  }
  double error = std::abs(log_odds - value_of(sums.log_odds));
  for (int column = 0; column < kWidth; ++column) {
    for (int letter = 0; letter < 4; ++letter) {
      error = std::max(error,
                       std::abs(letters[column][letter] - value_of(sums.letters[column][letter])));
    }
  }
  return error / sequences.texts.size();
}

/// A model that leans towards one word.
inline Model model_near(Word word) {
  constexpr float kOwnChance = 0.52F;
  Model model{};
  for (int column = 0; column < kWidth; ++column) {
    std::ranges::fill(model.odds[column], 4 * (1 - kOwnChance) / 3);
    model.odds[column][letter_of(word, column)] = 4 * kOwnChance;
  }
  return model;
}

/// The M step, as if each letter had been seen a quarter of a time more.
inline Model model_from(const Expectation& sums, int sequences) {
  Model model{};
  for (int column = 0; column < kWidth; ++column) {
    for (int letter = 0; letter < 4; ++letter) {
      model.odds[column][letter] =
          (4 * value_of(sums.letters[column][letter]) + 1) / (sequences + 1);
    }
  }
  return model;
}

inline std::string consensus_of(const Model& model) {
  std::string text;
  for (const auto& odds : model.odds) text += kLetters[std::ranges::max_element(odds) - odds];
  return text;
}

}  // namespace motifs
