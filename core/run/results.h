// A scan's folder in the output folder, DIR/ID.
//
// Its hidden record says whose it is and which stages are done. That lives here and not in the
// database so that it stays true for any state folder, and when results are moved or deleted. The
// record is a list of `key<TAB>value` lines that only grows; the last line of a key counts.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "core/base/descriptor.h"

namespace gantry {

/// A key that is absent has the empty value.
using Marks = std::map<std::string, std::string>;

inline const std::string kContentMark = "content";
inline const std::string kSourceMark = "source";
inline const std::string kBackendMark = "backend";
inline const std::string kRemarkMark = "remark";
inline const std::string kVolumesMark = "volumes";  ///< Set while the scan's numbers are valid.

/// The value of these two is the signature of the stage that was done, or that wrote the file.
inline std::string stage_mark(const std::string& stage) { return "stage " + stage; }
std::string file_mark(const std::filesystem::path& output);

/// Held while IDs are claimed or released and while volumes.csv is written.
Descriptor lock_output_folder(const std::filesystem::path& output);
bool is_output_folder(const std::filesystem::path& folder);

/// `name` as a visible folder name of modest length.
std::string folder_name_for(std::string_view name);

/// Copies a file or a folder. The copies are writable, with the user's default permissions.
void copy_tree(const std::filesystem::path& from, const std::filesystem::path& to, bool flush);

class Results {
 public:
  explicit Results(std::filesystem::path folder) : folder_(std::move(folder)) {}

  const std::filesystem::path& folder() const { return folder_; }

  /// Held while a task publishes, and while a correction or a verdict is saved.
  Descriptor lock() const;

  Marks marks() const;
  void mark(const Marks& changes) const;
  bool belongs_to(const std::string& content) const { return marks()[kContentMark] == content; }

  /// Makes the folder this content's, unless it is another's or holds files of unknown origin.
  bool claim(const std::string& content, const std::filesystem::path& source) const;
  /// Removes the folder if no stage left anything in it.
  void release_if_empty() const;

  /// `output` appears whole or not at all, and is on the disk when it does. Neither this nor
  /// `withdraw` destroys what `is_edited` finds: it becomes NAME.edited-N.EXTENSION.
  void publish(const std::filesystem::path& from, const std::filesystem::path& output) const;
  void withdraw(const std::filesystem::path& output) const;
  /// Whether something is at `output` that `publish` did not put there.
  bool is_edited(const std::filesystem::path& output) const;
  /// Lets what is at `output` be replaced, since what comes next is made from it.
  void adopt(const std::filesystem::path& output) const;
  /// Removes what a killed `publish` left.
  void sweep() const;
  /// The outputs that the record lists, from whichever workflow.
  std::vector<std::filesystem::path> made_files() const;
  /// Removes the record, and the folder too unless other files are in it.
  void forget() const;

 private:
  bool has_only_own_files() const;
  bool has_published(const std::filesystem::path& output, const std::string& hash) const;
  std::filesystem::path partial_name() const;
  void set_aside(const std::filesystem::path& output) const;
  void discard(const std::filesystem::path& path) const;

  std::filesystem::path folder_;
};

}  // namespace gantry
