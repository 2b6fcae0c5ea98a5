#include "symbols/name_lists.h"

#include <algorithm>

#include "base/text.h"

namespace corr::symbols {
namespace {

// kallsyms gives no sizes, and the last function of a module has no neighbour to end it.
constexpr std::uint64_t max_kernel_function_size = std::uint64_t{256} << 10;

bool is_blank(char letter) {
  return letter == ' ' || letter == '\t';
}

std::string_view take_word(std::string_view& line) {
  const auto start = std::ranges::find_if_not(line, is_blank);
  const auto end = std::find_if(start, line.end(), is_blank);
  const std::string_view word(start, end);
  line = {end, line.end()};
  return word;
}

}  // namespace

Kallsyms parse_kallsyms(std::string text, std::string_view anchor_symbol) {
  const auto storage = std::make_shared<const std::string>(std::move(text));
  const std::vector<std::string_view> lines = split(*storage, '\n');
  Kallsyms result;
  std::vector<FunctionSymbol> functions;
  functions.reserve(lines.size());
  for (std::string_view line : lines) {
    const LinkAddress address{parse_hex(take_word(line)).value_or(0)};
    const std::string_view type = take_word(line);
    const std::string_view name = take_word(line);
    const std::string_view module = take_word(line);
    if (address == LinkAddress{} || type.size() != 1 || name.empty() || name.starts_with('$')) continue;
    if (name == anchor_symbol && module.empty()) result.anchor = address;

    // Data, and the markers that end the kernel's code, only bound the function before them.
    const bool is_code = std::string_view("tTwW").find(type[0]) != std::string_view::npos &&
                         name != "_etext" && name != "_einittext";
    const Binding binding = type == "T" ? Binding::global : type == "W" ? Binding::weak : Binding::local;
    functions.push_back({{address, max_kernel_function_size}, is_code ? name : "", binding, false});
    if (is_code && module.size() > 2) {
      LinkAddress& start =
          result.module_starts.try_emplace(std::string(module.substr(1, module.size() - 2)), address)
              .first->second;
      start = std::min(start, address);
    }
  }
  result.table = std::make_shared<SymbolTable>(std::move(functions), storage);
  return result;
}

std::shared_ptr<const SymbolTable> parse_perf_map(std::string text) {
  const auto storage = std::make_shared<const std::string>(std::move(text));
  std::map<LinkAddress, FunctionSymbol> by_start;
  for (std::string_view line : split(*storage, '\n')) {
    const auto start = parse_hex(take_word(line));
    const auto size = parse_hex(take_word(line));
    if (!start || !size || *size == 0 || trim(line).empty()) continue;
    const AddressRange range{LinkAddress{*start}, *size};
    auto older = by_start.lower_bound(range.start);
    if (older != by_start.begin()) {
      AddressRange& before = std::prev(older)->second.range;
      before.size = std::min(before.size, range.start - before.start);
    }
    while (older != by_start.end() && range.contains(older->first)) older = by_start.erase(older);
    by_start[range.start] = {range, trim(line)};
  }
  std::vector<FunctionSymbol> functions;
  functions.reserve(by_start.size());
  for (const auto& entry : by_start) functions.push_back(entry.second);
  return std::make_shared<SymbolTable>(std::move(functions), storage);
}

}  // namespace corr::symbols
