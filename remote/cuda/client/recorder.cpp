#include "remote/cuda/client/recorder.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <span>

#include "remote/cuda/client/failure.h"
#include "remote/cuda/setup.h"
#include "remote/cuda/wire/channel.h"

namespace gantry::cuda::client {
namespace {

const std::chrono::nanoseconds kLoaded = moment();
std::span<RecordSection> sections;

void map_sections(int devices) {
  const char* const path = std::getenv(kRecordVariable);
  if (!path || !*path) return;
  const std::size_t size = devices * sizeof(RecordSection);
  const int file = open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
  void* mapped = MAP_FAILED;
  // The blocks are claimed now, since a full disk would later end the program with SIGBUS.
  if (file >= 0) errno = posix_fallocate(file, 0, size);
  if (file >= 0 && errno == 0) {
    mapped = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  }
  if (mapped == MAP_FAILED) {
    remark(std::string("`") + path + "` cannot be written: " + system_failure().what() +
           ". The program runs without a record.");
  } else {
    sections = {static_cast<RecordSection*>(mapped), static_cast<std::size_t>(devices)};
  }
  if (file >= 0) close(file);
  for (RecordSection& section : sections) {
    section.started = section.ended = kLoaded;
    section.magic = RecordSection::kMagic;
  }
}

}  // namespace

std::chrono::nanoseconds moment() { return Clock::now().time_since_epoch(); }

Recorder::Recorder(int device, int devices) {
  static std::once_flag once;
  std::call_once(once, map_sections, devices);
  if (!sections.empty()) section_ = &sections[device];
}

void Recorder::add(Phase traffic) {
  if (!section_) return;
  const std::lock_guard lock(mutex_);
  auto& phases = section_->phases;
  std::uint64_t& count = section_->count;
  if (count == 0 || phases[count - 1].round_trips >= trips_per_phase_) {
    if (count == kMostPhases) {
      count /= 2;
      for (std::size_t index = 0; index < count; ++index) {
        (phases[index] = phases[2 * index]) += phases[2 * index + 1];
      }
      trips_per_phase_ *= 2;
    }
    phases[count] = {.start = count == 0 ? kLoaded : phases[count - 1].end};
    ++count;
  }
  section_->ended = traffic.end = moment();
  phases[count - 1] += traffic;
}

void end_record() {
  for (RecordSection& section : sections) section.ended = moment();
}

}  // namespace gantry::cuda::client
