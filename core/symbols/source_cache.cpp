#include "core/symbols/source_cache.h"

#include "core/base/text.h"
#include "core/symbols/files.h"
#include "core/symbols/host.h"

namespace corr::symbols {

void SourceCache::read(const std::string& file, std::uint32_t first, std::uint32_t last, SourceText& text) {
  const auto [entry, is_new] = sources_.try_emplace(file);
  if (is_new) load_source(file, entry->second);
  const std::vector<std::string_view>& lines = entry->second.lines;
  for (std::size_t line = std::max(first, 1U); line <= std::min<std::size_t>(last, lines.size()); ++line) {
    text[file][static_cast<std::uint32_t>(line)] = lines[line - 1];
  }
}

void SourceCache::load_source(const std::string& file, SourceLines& into) {
  std::optional<SourceFile> source = find_source(file, options_);
  if (!source) return;
  if (has_changed(file, *source)) {
    recording_.diagnostics.add(Severity::warning, "source_changed",
                               source->path +
                                   " has changed since the build, so its lines may not match. Point "
                                   "--source-map at the sources that were built");
  }
  into.text = std::move(source->text);
  into.lines = split(into.text, '\n');
  if (into.lines.back().empty()) into.lines.pop_back();
}

bool SourceCache::has_changed(const std::string& file, const SourceFile& source) const {
  for (const ImageReader* reader : readers_.used()) {
    const std::optional<bool> is_same = reader->was_compiled_from(file, source.raw);
    if (is_same) return !*is_same && reader->was_compiled_from(file, source.text) == false;
  }
  // A checkout on another machine dates every file anew.
  const auto end = latest_end_of(recording_);
  return source.path == file && where_recorded(recording_.facts) == RecordedOn::this_host && end &&
         regular_file(file).value_or(FileFacts{}).modified > *end;
}

}  // namespace corr::symbols
