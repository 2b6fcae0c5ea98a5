#include "core/symbols/line_program.h"

#include <llvm/Object/ObjectFile.h>

#include <algorithm>
#include <array>

#include "core/base/error.h"
#include "core/symbols/dwarf_numbers.h"

namespace corr::symbols {
namespace {

namespace dwarf = llvm::dwarf;

[[noreturn]] void throw_damaged_lines() {
  throw Malformed("a line table is damaged");
}

// A DWARF 5 table says how its folders and files are encoded, and LLVM crashes on an unknown form there.
void check_file_lists(const llvm::DataExtractor& header, std::uint64_t offset,
                      const dwarf::FormParams& sizes) {
  for (int list = 0; list < 2; ++list) {
    std::vector<dwarf::Form> forms(header.getU8(&offset));
    for (dwarf::Form& form : forms) {
      header.getULEB128(&offset);
      form = static_cast<dwarf::Form>(header.getULEB128(&offset));
    }
    for (std::uint64_t entries = header.getULEB128(&offset); entries > 0; --entries) {
      const std::uint64_t start = offset;
      for (const dwarf::Form form : forms) {
        const std::uint64_t before = offset;
        if (!llvm::DWARFFormValue::skipValue(form, header, &offset, sizes) || offset < before ||
            offset > header.size())
          throw_damaged_lines();
      }
      if (offset == start) throw_damaged_lines();
    }
  }
}

// LLVM adds an extended opcode's length to its position unchecked, which can take it back to where it has
// been. Returns the first address that each sequence sets.
std::vector<LinkAddress> check_opcodes(ByteCursor program, Bytes operand_counts, std::endian order) {
  std::vector<LinkAddress> starts;
  bool has_start = false;
  constexpr std::array<std::uint8_t, 12> standard_counts{0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1};
  while (program.remaining() > 0) {
    const std::size_t opcode = program.u8();
    if (opcode == dwarf::DW_LNS_extended_op) {
      ByteCursor operation(program.take(read_uleb(program)), order);
      const std::uint8_t kind = operation.remaining() > 0 ? operation.u8() : 0;
      if (kind == dwarf::DW_LNE_end_sequence) has_start = false;
      if (kind == dwarf::DW_LNE_set_address && operation.remaining() >= 4 && !std::exchange(has_start, true))
        starts.push_back(LinkAddress{operation.remaining() == 8 ? operation.u64() : operation.u32()});
    } else if (opcode > operand_counts.size()) {
      continue;
    } else if (opcode == dwarf::DW_LNS_fixed_advance_pc) {
      program.skip(2);
    } else {
      const int count =
          opcode <= standard_counts.size() ? standard_counts[opcode - 1] : operand_counts[opcode - 1];
      for (int operand = 0; operand < count; ++operand) read_uleb(program);
    }
  }
  return starts;
}

// Takes a table off the front of the section, without its length.
ByteCursor take_table(ByteCursor& section, std::endian order, bool& is_wide) {
  const std::uint32_t short_size = section.u32();
  is_wide = short_size == UINT32_MAX;
  return ByteCursor(section.take(is_wide ? section.u64() : short_size), order);
}

std::vector<LinkAddress> check_line_table(const DwarfFile& file, std::uint64_t offset,
                                          std::uint8_t address_size) {
  const std::endian order = file.object->byte_order();
  ByteCursor section(file.sections.lines, order);
  bool is_wide = false;
  ByteCursor table = take_table(section.seek(offset), order, is_wide);
  const std::uint16_t version = table.u16();
  if (version >= 5 && (table.u8() != address_size || table.u8() != 0)) throw_damaged_lines();
  const Bytes header_bytes = table.take(is_wide ? table.u64() : table.u32());
  ByteCursor header(header_bytes, order);
  const std::uint8_t first_special_opcode = header.seek(version >= 4 ? 5 : 4).u8();
  if (first_special_opcode == 0) throw_damaged_lines();
  const Bytes operand_counts = header.take(first_special_opcode - 1);
  if (version >= 5) {
    check_file_lists({llvm::StringRef(as_text(header_bytes)), order == std::endian::little, address_size},
                     header.position(), {version, address_size, is_wide ? dwarf::DWARF64 : dwarf::DWARF32});
  }
  return check_opcodes(table, operand_counts, order);
}

// `unit` is null for a self-contained table.
void parse_checked_table(const DwarfFile& file, const llvm::DWARFContext& context,
                         const llvm::DWARFUnit* unit, std::uint64_t offset,
                         llvm::DWARFDebugLine::LineTable& table) {
  const llvm::DWARFObject& sections = context.getDWARFObj();
  llvm::DWARFDataExtractor data(
      sections, unit != nullptr ? unit->getLineSection() : sections.getLineSection(),
      context.isLittleEndian(), unit != nullptr ? unit->getAddressByteSize() : sections.getAddressSize());
  bool is_damaged = false;
  const auto note_damage = [&](llvm::Error error) { is_damaged |= llvm::errorToBool(std::move(error)); };
  note_damage(table.parse(data, &offset, context, unit, note_damage));
  if (is_damaged) throw_damaged_lines();
  // Those of discarded functions all start at 0, and a long one would hide the code that is there.
  std::erase_if(table.Sequences,
                [&](const auto& sequence) { return file.object->is_tombstone(sequence.LowPC); });
}

}  // namespace

void read_line_table(const UnitReader& unit, llvm::DWARFDebugLine::LineTable& table) {
  const std::optional<std::uint64_t> offset =
      dwarf::toSectionOffset(unit.root().find(dwarf::DW_AT_stmt_list));
  if (!offset) return;
  const llvm::DWARFUnit& native = unit.native();
  try {
    check_line_table(unit.file(), *offset, native.getAddressByteSize());
  } catch (const Malformed&) {
    throw_damaged_lines();
  }
  parse_checked_table(unit.file(), native.getContext(), &native, *offset, table);
}

const llvm::DWARFDebugLine::Row* row_at(const llvm::DWARFDebugLine::LineTable& table, LinkAddress address) {
  const std::uint32_t row =
      table.lookupAddress({value_of(address), llvm::object::SectionedAddress::UndefSection});
  return row < table.Rows.size() ? &table.Rows[row] : nullptr;
}

std::vector<std::uint64_t> self_contained_line_tables(const DwarfFile& file) {
  std::vector<std::uint64_t> offsets;
  const std::endian order = file.object->byte_order();
  for (ByteCursor section(file.sections.lines, order); section.remaining() > 0;) {
    const std::uint64_t offset = section.position();
    bool is_wide = false;
    ByteCursor table = take_table(section, order, is_wide);
    if (table.remaining() > 0 && table.u16() == 5) offsets.push_back(offset);  // An empty one is padding.
  }
  return offsets;
}

std::vector<LinkAddress> starts_of_sequences(const DwarfFile& file, std::uint64_t offset) {
  std::vector<LinkAddress> starts = check_line_table(file, offset, file.object->native().getBytesInAddress());
  std::erase_if(starts, [&](LinkAddress start) { return file.object->is_tombstone(value_of(start)); });
  return starts;
}

void read_line_table(const DwarfFile& file, const llvm::DWARFContext& context, std::uint64_t offset,
                     llvm::DWARFDebugLine::LineTable& table) {
  parse_checked_table(file, context, nullptr, offset, table);
}

}  // namespace corr::symbols
