// Tells the user what became of each image. A fault in their own files is a warning that names the file; what
// is normal, such as a stripped system library, is merged into one note.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <vector>

#include "core/model/recording.h"
#include "core/symbols/found_image.h"
#include "core/symbols/symbolizer.h"

namespace corr::symbols {

class Findings {
 public:
  Findings(const Recording& recording, Diagnostics& diagnostics)
      : recording_(recording), diagnostics_(diagnostics) {}

  void add_search(ImageId id, const FoundImage& found);

  // For a binary that was found, but could not give what was asked of it.
  void add_stripped(ImageId id, const FoundImage& found);
  void add_no_lines(ImageId id, const FoundImage& found);
  void add_problem(ImageId id, const Problem& problem);

  // Brings the diagnostics up to date. The first findings do so themselves; a JIT can cause thousands.
  void flush();

  void want(SymbolDetail detail) { wanted_ = std::max(wanted_, detail); }
  std::set<ImageId> images() const;

  // Given the share of all samples that lie in an image and lack something, rewords the messages to say it.
  void weigh(const std::function<double(ImageId, Lack)>& share_of);

 private:
  struct Finding {
    Severity severity = Severity::note;
    std::string code;
    ImageId image = ImageId::none;
    Problem problem;
    // Findings of one code that have a subject are merged. Their cause is only its predicate, and this its
    // plural.
    std::string subject;
    std::string plural;
    std::optional<double> share;
  };

  bool is_apple() const { return recording_.facts.platform == Platform::apple; }
  void add_absent(ImageId id);
  void add_refusal(ImageId id, const FoundImage& found);
  void add(Finding finding);
  void publish();
  static std::string message_of(std::vector<const Finding*> group);

  const Recording& recording_;
  Diagnostics& diagnostics_;
  std::vector<Finding> findings_;
  std::set<std::string> published_;
  SymbolDetail wanted_ = SymbolDetail::functions;
  bool is_stale_ = false;
};

}  // namespace corr::symbols
