// Reads a line table with LLVM, once it is known not to crash or hang it. Includes LLVM, so keep it
// out of other headers.
#pragma once

#include <llvm/DebugInfo/DWARF/DWARFDebugLine.h>

#include "core/symbols/dwarf_file.h"

namespace corr::symbols {

// Leaves `table` empty for a unit that has none. Throws Malformed.
void read_line_table(const UnitReader& unit, llvm::DWARFDebugLine::LineTable& table);

// Null if no sequence covers the address.
const llvm::DWARFDebugLine::Row* row_at(const llvm::DWARFDebugLine::LineTable& table, LinkAddress address);

// The offsets of the tables that can be read without their units. starts_of_sequences checks such a table,
// and must come before reading it. All throw Malformed.
std::vector<std::uint64_t> self_contained_line_tables(const DwarfFile& file);
std::vector<LinkAddress> starts_of_sequences(const DwarfFile& file, std::uint64_t offset);
void read_line_table(const DwarfFile& file, const llvm::DWARFContext& context, std::uint64_t offset,
                     llvm::DWARFDebugLine::LineTable& table);

}  // namespace corr::symbols
