#include "core/symbols/dwarf_file.h"

#include <llvm/DebugInfo/DWARF/DWARFDebugAbbrev.h>
#include <llvm/Object/ObjectFile.h>

#include <algorithm>

#include "core/base/parallel.h"
#include "core/symbols/dwarf_numbers.h"
#include "core/symbols/object_formats.h"

namespace corr::symbols {
namespace {

namespace dwarf = llvm::dwarf;

// An inlined call refers to its abstract function, and that to a declaration. Many more steps are a cycle.
constexpr int max_name_references = 16;

// What LLVM takes for a file with one unit.
class OneUnit final : public llvm::DWARFObject {
 public:
  OneUnit(const DwarfFile& file, Bytes unit) : file_(file) {
    info_.Data = as_text(unit);
    lines_.Data = as_text(file.sections.lines);
    ranges_.Data = as_text(file.sections.ranges);
    range_lists_.Data = as_text(file.sections.range_lists);
    string_offsets_.Data = as_text(file.sections.string_offsets);
    addresses_.Data = as_text(file.sections.addresses);
  }

  using Visitor = llvm::function_ref<void(const llvm::DWARFSection&)>;

  llvm::StringRef getFileName() const override { return file_.object->path; }
  const llvm::object::ObjectFile* getFile() const override { return &file_.object->native(); }
  bool isLittleEndian() const override { return getFile()->isLittleEndian(); }
  std::uint8_t getAddressSize() const override { return getFile()->getBytesInAddress(); }

  void forEachInfoSections(Visitor visit) const override {
    if (!file_.is_split) visit(info_);
  }
  const llvm::DWARFSection& getLineSection() const override { return lines_; }
  const llvm::DWARFSection& getRangesSection() const override { return ranges_; }
  const llvm::DWARFSection& getRnglistsSection() const override { return range_lists_; }
  const llvm::DWARFSection& getStrOffsetsSection() const override { return string_offsets_; }
  const llvm::DWARFSection& getAddrSection() const override { return addresses_; }
  llvm::StringRef getAbbrevSection() const override { return as_text(file_.sections.abbreviations); }
  llvm::StringRef getStrSection() const override { return as_text(file_.sections.strings); }
  llvm::StringRef getLineStrSection() const override { return as_text(file_.sections.line_strings); }

  void forEachInfoDWOSections(Visitor visit) const override {
    if (file_.is_split) visit(info_);
  }
  const llvm::DWARFSection& getRnglistsDWOSection() const override { return range_lists_; }
  const llvm::DWARFSection& getStrOffsetsDWOSection() const override { return string_offsets_; }
  llvm::StringRef getAbbrevDWOSection() const override { return getAbbrevSection(); }
  llvm::StringRef getStrDWOSection() const override { return getStrSection(); }

  // No relocations are left.
  std::optional<llvm::RelocAddrEntry> find(const llvm::DWARFSection& /*section*/,
                                           std::uint64_t /*position*/) const override {
    return std::nullopt;
  }

 private:
  const DwarfFile& file_;
  llvm::DWARFSection info_, lines_, ranges_, range_lists_, string_offsets_, addresses_;
};

}  // namespace

UnitReader::UnitReader(const DwarfFile& file, std::uint64_t offset)
    : file_(file),
      bytes_(llvm::StringRef(as_text(file.unit_bytes(offset))), file.object->native().isLittleEndian(), 0) {
  const auto note_damage = [this](llvm::Error error) {
    llvm::consumeError(std::move(error));
    is_damaged_ = true;
  };
  context_ = file.context_for(file.unit_bytes(offset), note_damage);
  const auto units = file.is_split ? context_->dwo_info_section_units() : context_->info_section_units();
  if (!units.empty()) unit_ = units.begin()->get();
  if (unit_ != nullptr) layouts_ = unit_->getAbbreviations();
  std::uint64_t first = unit_ == nullptr ? 0 : unit_->getHeaderSize();
  if (layouts_ == nullptr || skip_entry(first) == nullptr || !root() || is_damaged_)
    throw Malformed("a unit's header is damaged");
}

// LLVM reads a variable-length number wherever the value before it claims to end.
const llvm::DWARFAbbreviationDeclaration* UnitReader::skip_entry(std::uint64_t& offset) const {
  const auto require = [](bool holds) {
    if (!holds) throw Malformed("an entry is damaged");
  };
  ByteCursor cursor(as_bytes(bytes_.getData()));
  const std::uint64_t code = read_uleb(cursor.seek(offset));
  offset = cursor.position();
  require(code <= UINT32_MAX);
  if (code == 0) return nullptr;
  const llvm::DWARFAbbreviationDeclaration* layout =
      layouts_->getAbbreviationDeclaration(static_cast<std::uint32_t>(code));
  require(layout != nullptr);
  if (const auto size = layout->getFixedAttributesByteSize(*unit_)) {
    require((offset += *size) <= bytes_.size());
    return layout;
  }
  for (const auto& attribute : layout->attributes()) {
    const std::uint64_t before = offset;
    const std::optional<std::int64_t> size = attribute.getByteSize(*unit_);
    offset += size.value_or(0);
    require(size || llvm::DWARFFormValue::skipValue(attribute.Form, bytes_, &offset, unit_->getFormParams()));
    require(offset >= before && offset <= bytes_.size());
  }
  return layout;
}

llvm::DWARFDebugInfoEntry UnitReader::entry_at(std::uint64_t offset) const {
  std::uint64_t end = offset;
  llvm::DWARFDebugInfoEntry entry;
  if (skip_entry(end) == nullptr ||
      !entry.extractFast(*unit_, &offset, unit_->getDebugInfoExtractor(), end, 0))
    throw Malformed("an entry is damaged");
  return entry;
}

const char* UnitReader::text_of(const std::optional<llvm::DWARFFormValue>& value) const {
  if (!value) return nullptr;
  if (value->getForm() != dwarf::DW_FORM_GNU_strp_alt && value->getForm() != dwarf::DW_FORM_strp_sup) {
    const char* text = dwarf::toString(value, nullptr);
    if (text == nullptr) throw Malformed("a name is damaged");
    return text;
  }
  if (file_.supplement() == nullptr) return nullptr;
  const std::string_view strings = as_text(file_.supplement()->sections.strings);
  if (strings.find('\0', value->getRawUValue()) == std::string_view::npos)
    throw Malformed("a name is damaged");
  return &strings[value->getRawUValue()];
}

std::vector<AddressRange> UnitReader::ranges_of(const llvm::DWARFDie& entry) const {
  if (const auto list = entry.find(dwarf::DW_AT_ranges); list && !list->getAsSectionOffset())
    throw Malformed("an address range is damaged");
  std::vector<AddressRange> ranges;
  for (const llvm::DWARFAddressRange& part : or_throw(entry.getAddressRanges())) {
    if (part.LowPC < part.HighPC && !file_.object->is_tombstone(part.LowPC))
      ranges.push_back({LinkAddress{part.LowPC}, part.HighPC - part.LowPC});
  }
  return ranges;
}

std::pair<const UnitReader*, std::uint64_t> UnitReader::target_of(
    const llvm::DWARFFormValue& reference) const {
  const std::uint64_t offset = reference.getRawUValue();
  switch (reference.getForm()) {
    case dwarf::DW_FORM_ref1:
    case dwarf::DW_FORM_ref2:
    case dwarf::DW_FORM_ref4:
    case dwarf::DW_FORM_ref8:
    case dwarf::DW_FORM_ref_udata: return {this, offset};
    case dwarf::DW_FORM_ref_addr: return file_.follow(offset);
    case dwarf::DW_FORM_GNU_ref_alt:
    case dwarf::DW_FORM_ref_sup4:
    case dwarf::DW_FORM_ref_sup8:
      if (const DwarfFile* supplement = file_.supplement()) return supplement->follow(offset);
      return {};
    case dwarf::DW_FORM_ref_sig8: return {};
    default: throw Malformed("a reference is damaged");
  }
}

const char* UnitReader::name_of(const llvm::DWARFDebugInfoEntry& function) const {
  const char* plain = nullptr;
  const UnitReader* unit = this;
  llvm::DWARFDebugInfoEntry entry = function;
  for (int step = 0; step < max_name_references; ++step) {
    const llvm::DWARFDie attributes(unit->unit_, &entry);
    if (const char* name =
            unit->text_of(attributes.find({dwarf::DW_AT_linkage_name, dwarf::DW_AT_MIPS_linkage_name})))
      return name;
    if (plain == nullptr) plain = unit->text_of(attributes.find(dwarf::DW_AT_name));
    const auto reference = attributes.find({dwarf::DW_AT_abstract_origin, dwarf::DW_AT_specification});
    if (!reference) return plain;
    const auto [target, offset] = unit->target_of(*reference);
    if (target == nullptr) return plain;
    unit = target;
    entry = unit->entry_at(offset);
  }
  throw Malformed("its references form a cycle");
}

void UnitReader::attach_to(const UnitReader& skeleton) {
  const llvm::DWARFObject& sections = skeleton.context_->getDWARFObj();
  const llvm::DWARFDie bases = skeleton.root();
  unit_->setSkeletonUnit(skeleton.unit_);
  unit_->setAddrOffsetSection(
      &sections.getAddrSection(),
      dwarf::toSectionOffset(bases.find({dwarf::DW_AT_addr_base, dwarf::DW_AT_GNU_addr_base}), 0));
  if (unit_->getVersion() < 5)
    unit_->setRangesSection(&sections.getRangesSection(),
                            dwarf::toSectionOffset(bases.find(dwarf::DW_AT_GNU_ranges_base), 0));
}

std::shared_ptr<DwarfFile> DwarfFile::open(Object object, unsigned jobs,
                                           std::shared_ptr<const DwarfFile> supplement) {
  using Part = std::pair<const char*, Bytes DwarfSections::*>;
  // The first is about as large as all the others together.
  constexpr Part parts[] = {{"info", &DwarfSections::info},
                            {"str", &DwarfSections::strings},
                            {"line", &DwarfSections::lines},
                            {"abbrev", &DwarfSections::abbreviations},
                            {"ranges", &DwarfSections::ranges},
                            {"rnglists", &DwarfSections::range_lists},
                            {"str_offsets", &DwarfSections::string_offsets},
                            {"addr", &DwarfSections::addresses},
                            {"line_str", &DwarfSections::line_strings}};
  const auto storage = std::make_shared<std::vector<DebugSection>>(std::size(parts));
  DwarfSections sections;
  const bool is_compressed = std::ranges::any_of(object->sections, &Section::is_compressed);
  parallel_for(std::size(parts), is_compressed ? std::min(effective_jobs(jobs), 2U) : 1,
               [&](std::size_t index) {
                 (*storage)[index] = read_debug_section(*object, parts[index].first);
                 sections.*parts[index].second = (*storage)[index].bytes;
               });
  auto file = std::make_shared<DwarfFile>(std::move(object), sections, false, storage);
  file->supplement_ = std::move(supplement);
  return file;
}

std::unique_ptr<llvm::DWARFContext> DwarfFile::context_for(
    Bytes unit, const std::function<void(llvm::Error)>& on_damage) const {
  return std::make_unique<llvm::DWARFContext>(std::make_unique<OneUnit>(*this, unit), "", on_damage,
                                              on_damage);
}

Bytes DwarfFile::unit_bytes(std::uint64_t offset) const {
  ByteCursor cursor(sections.info, object->byte_order());
  const std::uint32_t size = cursor.seek(offset).u32();
  cursor.skip(size == UINT32_MAX ? cursor.u64() : size);
  return sections.info.subspan(offset, cursor.position() - offset);
}

const std::vector<std::uint64_t>& DwarfFile::unit_offsets() const {
  std::call_once(is_listed_, [&] {
    try {
      for (std::uint64_t offset = 0; offset < sections.info.size();) {
        const std::uint64_t size = unit_bytes(offset).size();
        if (size > sizeof(std::uint32_t)) unit_offsets_.push_back(offset);  // Else it is padding.
        offset += size;
      }
    } catch (const Malformed&) {
      is_whole_ = false;
    }
  });
  return unit_offsets_;
}

bool DwarfFile::is_whole() const {
  return !unit_offsets().empty() && is_whole_;
}

std::pair<const UnitReader*, std::uint64_t> DwarfFile::follow(std::uint64_t offset) const {
  const auto after = std::ranges::upper_bound(unit_offsets(), offset);
  if (after == unit_offsets().begin()) throw Malformed("a reference is damaged");
  const std::uint64_t start = *std::prev(after);
  const std::scoped_lock lock(mutex_);
  return {&referred_units_.try_emplace(start, *this, start).first->second, offset - start};
}

}  // namespace corr::symbols
