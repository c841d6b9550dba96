// Made-up inputs of any size, for each kind of file that the command line takes. All are seeded.
#pragma once

#include <filesystem>
#include <string>

namespace gantry::bench {

/// Stages with estimates, each after one or two of the thirty before it.
std::string tangled_workflow(int stages);
/// Commands that each leave a file, one after another.
std::string chain_workflow(int stages);
std::string psplib_text(int jobs);
std::string mplib_text(int projects);
std::string wfformat_text(int tasks);
std::string recon_all_text(int stages);

/// A series of 64 slices of 8 KiB for each patient.
void write_dicom_export(const std::filesystem::path& folder, int patients);
/// Gives a list of its scans, from the folder above it.
std::string write_bids(const std::filesystem::path& folder, int subjects);
/// Among 1,024 ranks, each to any other, at two thirds of 100 Gbit/s.
void write_random_trace(const std::filesystem::path& file, int messages);
void write_cuda_record(const std::filesystem::path& file, int round_trips);
/// Copies of the state folder's first run, each with ten of its scans and tasks.
void add_history(const std::filesystem::path& home, int runs);

}  // namespace gantry::bench
