#include "core/symbols/debug_map.h"

#include <fmt/format.h>
#include <llvm/Object/Archive.h>
#include <llvm/Object/MachO.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "core/symbols/object_formats.h"

namespace corr::symbols {
namespace {

constexpr std::int64_t nanoseconds_per_second = 1'000'000'000;

// One .o file, which the map spells "PATH" or "ARCHIVE(MEMBER)".
struct MappedObject {
  std::string spelling;
  std::uint64_t modified = 0;  // In seconds. Reproducible builds leave 0.

  bool is_sought = false;
  std::shared_ptr<const MappedFile> file;
  Object object;
  std::unordered_map<std::string_view, LinkAddress> functions;
  std::unordered_map<std::string_view, LinkAddress> variables;
  std::unique_ptr<DebugInfo> dwarf;
};

// Null if the archive has no such member from that time.
Object member_of(const std::shared_ptr<const MappedFile>& file, std::string_view name,
                 std::uint64_t modified) {
  const auto archive = or_throw(llvm::object::Archive::create({as_text(file->bytes()), ""}));
  if (archive->isThin()) throw Malformed("it is a thin archive");
  llvm::Error error = llvm::Error::success();
  Bytes bytes;
  for (const auto& member : archive->children(error)) {
    const auto date =
        static_cast<std::uint64_t>(or_empty(member.getLastModified()).time_since_epoch().count());
    if (std::string_view(or_empty(member.getName())) != name || (modified != 0 && date != modified)) continue;
    bytes = as_bytes(or_empty(member.getBuffer()));
    break;
  }
  if (error) throw Malformed(llvm::toString(std::move(error)));
  return bytes.empty() ? nullptr
                       : open_objects(fmt::format("{}({})", file->path(), name), bytes, file).front();
}

std::uint8_t type_of_symbol(const llvm::object::MachOObjectFile& file, llvm::object::DataRefImpl symbol) {
  return file.is64Bit() ? file.getSymbol64TableEntry(symbol).n_type : file.getSymbolTableEntry(symbol).n_type;
}

std::unordered_map<std::string_view, LinkAddress> read_defined_symbols(const ObjectFile& object) {
  std::unordered_map<std::string_view, LinkAddress> addresses;
  const auto* file = llvm::dyn_cast<llvm::object::MachOObjectFile>(&object.native());
  if (file == nullptr) return addresses;
  for (const auto& symbol : file->symbols()) {
    const auto raw = symbol.getRawDataRefImpl();
    if ((type_of_symbol(*file, raw) & (llvm::MachO::N_STAB | llvm::MachO::N_TYPE)) == llvm::MachO::N_SECT)
      addresses.try_emplace(or_empty(symbol.getName()), LinkAddress{file->getNValue(raw)});
  }
  return addresses;
}

struct MappedVariable {
  std::string_view name;
  std::size_t object = 0;
};

// The map has the address of a static variable, and only the name of a global one.
std::map<LinkAddress, MappedVariable> read_mapped_variables(const ObjectFile& binary) {
  const auto& file = llvm::cast<llvm::object::MachOObjectFile>(binary.native());
  const auto defined = read_defined_symbols(binary);
  std::map<LinkAddress, MappedVariable> variables;
  std::size_t objects = 0;
  for (const auto& symbol : file.symbols()) {
    const std::uint8_t type = type_of_symbol(file, symbol.getRawDataRefImpl());
    if (type == llvm::MachO::N_OSO) ++objects;
    if (objects == 0 || (type != llvm::MachO::N_STSYM && type != llvm::MachO::N_GSYM)) continue;
    const MappedVariable variable{or_empty(symbol.getName()), objects - 1};
    if (type == llvm::MachO::N_STSYM) {
      variables.try_emplace(LinkAddress{file.getNValue(symbol.getRawDataRefImpl())}, variable);
    } else if (const auto global = defined.find(variable.name); global != defined.end()) {
      variables.try_emplace(global->second, variable);
    }
  }
  return variables;
}

class DebugMap final : public DebugInfo {
 public:
  DebugMap(Object binary, DebugPlaces places) : binary_(std::move(binary)), places_(std::move(places)) {
    const auto& native = llvm::cast<llvm::object::MachOObjectFile>(binary_->native());
    std::optional<FunctionSymbol> open;
    std::vector<FunctionSymbol> functions;
    for (const auto& symbol : native.symbols()) {
      const auto raw = symbol.getRawDataRefImpl();
      const std::uint8_t type = type_of_symbol(native, raw);
      if (type != llvm::MachO::N_OSO && (type != llvm::MachO::N_FUN || objects_.empty())) continue;
      const std::string_view name = or_empty(symbol.getName());
      const std::uint64_t value = native.getNValue(raw);
      if (type == llvm::MachO::N_OSO) {
        objects_.push_back({std::string(name), value});
      } else if (!name.empty()) {
        open = {{LinkAddress{value}, 0}, name.substr(name.starts_with('_') ? 1 : 0)};
      } else if (open) {  // A second entry gives the size.
        open->range.size = value;
        object_of_.try_emplace({open->range.start, open->name}, objects_.size() - 1);
        functions.push_back(*std::exchange(open, std::nullopt));
      }
    }
    functions_.emplace(std::move(functions));
  }

  bool empty() const { return objects_.empty(); }

  std::vector<Frames> frames_at(std::span<const LinkAddress> addresses, unsigned jobs) override {
    std::map<std::size_t, std::pair<std::vector<std::size_t>, std::vector<LinkAddress>>> by_object;
    for (std::size_t index = 0; index < addresses.size(); ++index) {
      const FunctionSymbol* function = functions_->find(addresses[index]);
      if (function == nullptr) continue;
      const std::size_t number = object_of_.at({function->range.start, function->name});
      MappedObject& object = objects_[number];
      if (!std::exchange(object.is_sought, true)) seek(object);
      const auto start = object.functions.find(function->name);
      if (start == object.functions.end()) continue;
      by_object[number].first.push_back(index);
      by_object[number].second.push_back(start->second + (addresses[index] - function->range.start));
    }
    std::vector<Frames> frames(addresses.size());
    for (const auto& [number, asked] : by_object) {
      const MappedObject& object = objects_[number];
      std::vector<Frames> answers = object.dwarf->frames_at(asked.second, jobs);
      if (object.file->has_changed()) {
        note(change_of(object.file->path(), Lack::lines));
        continue;
      }
      note(object.dwarf->problem());
      for (std::size_t rank = 0; rank < answers.size(); ++rank)
        frames[asked.first[rank]] = std::move(answers[rank]);
    }
    return frames;
  }

  std::optional<FunctionData> data_around(LinkAddress address, DataSearch search, unsigned jobs) override {
    const FunctionSymbol* function = functions_->find(address);
    if (function == nullptr) return std::nullopt;
    MappedObject& object = objects_[object_of_.at({function->range.start, function->name})];
    if (!std::exchange(object.is_sought, true)) seek(object);
    const auto start = object.functions.find(function->name);
    if (start == object.functions.end()) return std::nullopt;
    std::optional<FunctionData> data = object.dwarf->data_around(start->second, search, jobs);
    if (!data || object.file->has_changed()) return std::nullopt;
    move_code(*data, function->range.start - start->second);
    data->static_at = [this](std::uint64_t at) { return static_at(LinkAddress{at}); };
    return data;
  }

  std::optional<StaticVariable> static_at(LinkAddress address) override {
    if (!variables_) variables_ = read_mapped_variables(*binary_);
    const auto after = variables_->upper_bound(address);
    if (after == variables_->begin()) return std::nullopt;
    const auto& [linked, symbol] = *std::prev(after);
    MappedObject& object = objects_[symbol.object];
    if (!std::exchange(object.is_sought, true)) seek(object);
    if (!object.dwarf) return std::nullopt;
    if (object.variables.empty()) object.variables = read_defined_symbols(*object.object);
    const auto start = object.variables.find(symbol.name);
    if (start == object.variables.end()) return std::nullopt;
    // Its neighbours in the object need not be its neighbours in the binary.
    std::optional<StaticVariable> variable = object.dwarf->static_at(start->second + (address - linked));
    if (!variable || variable->address != value_of(start->second)) return std::nullopt;
    variable->address = value_of(linked);
    return variable;
  }

 private:
  // Data moves by other distances, so places that name an address are dropped.
  static void move_code(FunctionData& data, std::uint64_t shift) {
    data.entry += shift;
    for (Variable& variable : data.variables) {
      std::erase_if(variable.places, [](const VariablePlace& place) {
        return std::ranges::count(place.sum.parts, PlaceSum::Input::image, &PlaceSum::Part::input) > 0;
      });
      for (VariablePlace& place : variable.places) {
        place.start += shift;
        place.end += shift;
      }
    }
    data.callee_of = [unmoved = std::move(data.callee_of), shift](std::uint64_t returns_to,
                                                                  std::optional<std::uint64_t>) {
      return unmoved(returns_to - shift, std::nullopt);
    };
  }

  void seek(MappedObject& object) {
    const std::size_t bracket =
        object.spelling.ends_with(')') ? object.spelling.rfind('(') : std::string::npos;
    const std::string member =
        bracket == std::string::npos
            ? ""
            : object.spelling.substr(bracket + 1, object.spelling.size() - bracket - 2);
    std::string fault = object.spelling + " was not found";
    for (const std::string& path : places_.paths_for(object.spelling.substr(0, bracket))) {
      try {
        if (!regular_file(path)) continue;
        if (load(object, path, member)) return;
        fault = fmt::format("{} has been rebuilt since {} was linked", path, binary_->path);
      } catch (const Malformed& damage) {
        fault = fmt::format("{} is unusable ({})", path, damage.cause());
      }
    }
    note(Problem{Lack::lines, fault,
                 "Pass the dSYM of the recorded build with --symbols, or its .o files with their dates kept; "
                 "or build and record again"});
  }

  bool load(MappedObject& object, const std::string& path, const std::string& member) {
    const std::int64_t modified = regular_file(path).value_or(FileFacts{}).modified;
    const bool is_as_linked =
        object.modified == 0
            ? modified <= regular_file(binary_->path).value_or(FileFacts{}).modified
            : static_cast<std::uint64_t>(modified / nanoseconds_per_second) == object.modified;
    if (!is_as_linked && (member.empty() || object.modified == 0)) return false;
    object.file = std::make_shared<const MappedFile>(path);
    object.object = member.empty() ? open_objects(path, object.file->bytes(), object.file).front()
                                   : member_of(object.file, member, is_as_linked ? 0 : object.modified);
    if (!object.object || object.object->architecture != binary_->architecture) return false;
    object.dwarf = open_dwarf(object.object, places_, 1);
    for (const FunctionSymbol& function : object.object->functions())
      object.functions.emplace(function.name, function.range.start);
    return true;
  }

  Object binary_;
  DebugPlaces places_;
  std::vector<MappedObject> objects_;
  std::optional<SymbolTable> functions_;
  std::map<std::pair<LinkAddress, std::string_view>, std::size_t> object_of_;  // By function.
  std::optional<std::map<LinkAddress, MappedVariable>> variables_;
};

}  // namespace

std::unique_ptr<DebugInfo> open_debug_map(const Object& binary, const DebugPlaces& places) {
  if (binary->format != ObjectFormat::macho) return nullptr;
  auto map = std::make_unique<DebugMap>(binary, places);
  return map->empty() ? nullptr : std::move(map);
}

}  // namespace corr::symbols
