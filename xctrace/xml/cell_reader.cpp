#include "xctrace/xml/cell_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstring>

#include "base/error.h"
#include "base/text.h"
#include "xctrace/limits.h"

namespace corr::xctrace {
namespace {

constexpr Cell broken_cell{CellKind::broken};

std::uint64_t parse_id(const char* text) {
  std::uint64_t id = 0;
  for (; *text >= '0' && *text <= '9'; ++text) {
    id = id * 10 + static_cast<unsigned>(*text - '0');
    if (id > limits::xml_id)
      throw Malformed(fmt::format("an id is larger than the limit of {}", limits::xml_id));
  }
  return id;
}

Cell first_of(std::span<const Cell> parts, CellKind kind) {
  const auto found = std::ranges::find(parts, kind, &Cell::kind);
  return found == parts.end() ? Cell() : *found;
}

std::string_view label_of(pugi::xml_node element) {
  return element.attribute("fmt").value();
}

CoreKind core_kind_in(std::string_view label) {
  const auto has = [&](std::string_view part) { return label.find(part) != std::string_view::npos; };
  if (has("(E Core") || has("(Efficiency")) return CoreKind::efficiency;
  if (has("(P Core") || has("(Performance")) return CoreKind::performance;
  return has("(S Core") ? CoreKind::super : CoreKind::unknown;
}

// From "Main Thread  0xd43ff (a.out, pid: 1512)" or "Main Thread (0xd43ff) (a.out, pid: 1512)".
std::string thread_name_in(std::string_view label, std::uint64_t tid) {
  label = trim(label.substr(0, label.rfind(hex(tid))));
  if (label.ends_with('(')) label.remove_suffix(1);
  return std::string(trim(label));
}

}  // namespace

void CellReader::define(std::uint64_t id, Cell cell) {
  if (id > kinds_by_id_.size() + limits::nesting) {
    outliers_[id] = cell;
    return;
  }
  while (id >= kinds_by_id_.size()) {
    kinds_by_id_.push_back(CellKind::broken);
    values_by_id_.push_back(0);
  }
  kinds_by_id_[id] = cell.kind;
  values_by_id_[id] = cell.value;
}

Cell CellReader::defined(std::uint64_t id) const {
  if (id < kinds_by_id_.size() && kinds_by_id_[id] != CellKind::broken)
    return {kinds_by_id_[id], values_by_id_[id]};
  const auto found = outliers_.find(id);
  return found == outliers_.end() ? broken_cell : found->second;
}

std::span<const Cell> CellReader::read_row(pugi::xml_node row) {
  cells_.clear();
  for (pugi::xml_node child = row.first_child(); child; child = child.next_sibling()) {
    if (child.type() == pugi::node_element) cells_.push_back(read(child, 0));
  }
  return cells_;
}

Cell CellReader::read(pugi::xml_node element, unsigned depth) {
  for (pugi::xml_attribute attribute = element.first_attribute(); attribute;
       attribute = attribute.next_attribute()) {
    const char* name = attribute.name();
    if (name[0] == 'r' && std::strcmp(name, "ref") == 0) return defined(parse_id(attribute.value()));
    if (name[0] == 'i' && std::strcmp(name, "id") == 0) {
      const Cell cell = read_new(element, depth);
      define(parse_id(attribute.value()), cell);
      return cell;
    }
  }
  return read_new(element, depth);
}

Cell CellReader::read_new(pugi::xml_node element, unsigned depth) {
  if (depth > limits::nesting) {
    throw Malformed(fmt::format("elements are nested deeper than the limit of {}", limits::nesting));
  }
  const std::size_t first_part = cells_.size();
  bool is_broken = false;
  for (pugi::xml_node child = element.first_child(); child; child = child.next_sibling()) {
    const Cell part = read(child, depth + 1);
    is_broken |= part.kind == CellKind::broken;
    if (part.kind != CellKind::absent) cells_.push_back(part);
  }
  const std::span<const Cell> parts = std::span(cells_).subspan(first_part);
  const std::string_view tag = element.name();
  Cell cell;
  if (is_broken) {
    cell = broken_cell;
  } else if (tag == "frame") {
    cell = read_frame(element, parts);
  } else if (tag == "binary") {
    cell = read_binary(element);
  } else if (tag == "source") {
    cell = {CellKind::source, std::uint64_t{element.attribute("line").as_uint()} << 32 |
                                  first_of(parts, CellKind::text).index_if(CellKind::text)};
  } else if (parts.empty()) {
    cell = read_text(element, tag);
  } else if (tag == "process") {
    const std::string_view label = label_of(element);
    cell = {CellKind::process, first_of(parts, CellKind::number).value << 32 |
                                   values_.add_text(label.substr(0, label.rfind(" ("))).value};
  } else {
    cell = tag == "thread" ? read_thread(element, parts) : read_stack(element, tag, parts);
  }
  cells_.resize(first_part);
  return cell;
}

// Numbers come from the text, never from `fmt`, which follows the locale.
Cell CellReader::read_text(pugi::xml_node element, std::string_view tag) {
  const std::string_view text = trim(element.child_value());
  if (tag == "text-addresses" || tag == "pmc-events") return read_list(text);
  if (text.empty()) return element.attribute("addr") ? read_frame(element, {}) : Cell();
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || tag == "string" || tag == "path") {
    const bool must_be_number =
        tag.ends_with("-time") || tag.ends_with("weight") || tag == "pmc-event" || tag == "text-address";
    return must_be_number ? broken_cell : values_.add_text(text);
  }
  if (tag == "core" && number < value_of(CoreId::none)) {
    const CoreKind kind = core_kind_in(label_of(element));
    if (kind != CoreKind::unknown) values_.core_kinds[static_cast<CoreId>(number)] = kind;
  }
  return {tag == "weight" ? CellKind::duration : CellKind::number, number};
}

Cell CellReader::read_list(std::string_view text) {
  numbers_.clear();
  while (!text.empty()) {
    const auto [end, error] =
        std::from_chars(text.data(), text.data() + text.size(), numbers_.emplace_back());
    if (error != std::errc()) return broken_cell;
    text = trim(text.substr(static_cast<std::size_t>(end - text.data())));
  }
  return values_.add_list(numbers_);
}

Cell CellReader::read_binary(pugi::xml_node element) {
  const auto load_address = parse_hex(element.attribute("load-addr").value());
  if (!load_address) return {};
  const std::string_view path = element.attribute("path").value();
  values_.binaries.push_back({std::string(path.empty() ? element.attribute("name").value() : path),
                              plain_uuid(element.attribute("UUID").value()),
                              element.attribute("arch").value(), *load_address});
  return {CellKind::binary, values_.binaries.size() - 1};
}

// An unnamed frame is given an address for a name.
Index CellReader::function_named(std::string_view name) {
  if (name.empty() || (name.starts_with("0x") && parse_hex(name))) return no_index;
  return static_cast<Index>(values_.add_text(name).value);
}

Cell CellReader::read_frame(pugi::xml_node element, std::span<const Cell> parts) {
  const auto address = parse_hex(element.attribute("addr").value());
  if (!address) return {CellKind::unknown, values_.add_text(element.name()).value};
  if (*address == 0) return {};
  const Cell source = first_of(parts, CellKind::source);
  values_.frames.push_back({.address = *address,
                            .binary = first_of(parts, CellKind::binary).index_if(CellKind::binary),
                            .function = function_named(element.attribute("name").value()),
                            .file = source.index_if(CellKind::source),
                            .line = static_cast<std::uint32_t>(source.value >> 32),
                            .is_inlined = element.attribute("inlined").as_bool()});
  return {CellKind::frame, values_.frames.size() - 1};
}

Cell CellReader::read_thread(pugi::xml_node element, std::span<const Cell> parts) {
  Thread thread;
  if (const Cell tid = first_of(parts, CellKind::number); tid.is_number()) thread.tid = tid.value;
  thread.name = thread_name_in(label_of(element), thread.tid.value_or(0));
  if (const Cell process = first_of(parts, CellKind::process); process.kind == CellKind::process) {
    thread.pid = static_cast<std::uint32_t>(process.value >> 32);
    thread.process = values_.text(static_cast<Index>(process.value));
  }
  return values_.add_thread(std::move(thread));
}

// Stacks are known by what they hold rather than by their tag, which has changed between releases.
Cell CellReader::read_stack(pugi::xml_node element, std::string_view tag, std::span<const Cell> parts) {
  frames_.clear();
  for (const Cell& part : parts) {
    if (part.kind == CellKind::frame) frames_.push_back(static_cast<Index>(part.value));
  }
  if (!frames_.empty())
    return values_.add_frames(frames_, tag == "backtrace" ? StackForm::frames : StackForm::tagged_frames);
  if (element.attribute("addr")) return read_frame(element, parts);
  if (const Cell inner = first_of(parts, CellKind::backtrace); inner.kind == CellKind::backtrace)
    return inner;

  // A raw stack has its PC apart, as the first number in it.
  const bool is_raw_stack = element.child("text-address");
  numbers_.clear();
  if (is_raw_stack) numbers_.push_back(first_of(parts, CellKind::number).value);
  if (is_raw_stack && numbers_.front() == 0) return {};
  for (const Cell& part : parts) {
    if (numbers_.size() <= limits::stack_depth) values_.append_list(part.index_if(CellKind::list), numbers_);
  }
  if (numbers_.empty()) {
    // A tagged backtrace may hold its tag alone.
    const bool is_empty = std::ranges::all_of(parts, [](const Cell& part) {
      return part.kind == CellKind::process || part.kind == CellKind::list ||
             (part.is_number() && part.value == 0);
    });
    return is_empty ? Cell() : Cell{CellKind::unknown, values_.add_text(tag).value};
  }
  const Cell stack = values_.add_addresses(numbers_, is_raw_stack ? StackForm::raw : StackForm::addresses);
  if (!is_raw_stack && stack.kind == CellKind::backtrace) {
    const std::string_view label = label_of(element);
    values_.backtraces.back().leaf_function = function_named(label.substr(0, label.find(" ← ")));
  }
  return stack;
}

}  // namespace corr::xctrace
