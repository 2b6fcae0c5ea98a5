// One table as a bundle keeps it: rows of fixed size, laid out as its own schema and descriptor say.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "xctrace/bundle/files.h"
#include "xctrace/bundle/plist.h"
#include "xctrace/table.h"

namespace corr::xctrace {

// Where a column lies in a row.
struct BitField {
  std::uint32_t first_bit = 0;
  std::uint32_t bits = 0;  // 0 if the rows do not hold it.

  static constexpr std::uint64_t no_value = UINT64_MAX;

  // `row` comes from Store::read_rows.
  std::uint64_t value_in(const std::uint8_t* row) const {
    if (bits == 0) return no_value;
    const std::uint64_t mask = UINT64_MAX >> (64 - bits);
    const std::uint64_t value = ByteCursor({row + first_bit / 8, 8}).u64() >> first_bit % 8 & mask;
    return value == mask ? no_value : value;
  }
};

struct StoredColumn {
  std::string mnemonic;
  std::string type;  // The middle of its engineering type: "Thread" for XRThreadTypeID.
  BitField field;
};

// "Thread" for XRThreadTypeID.
std::string short_type_name(std::string_view engineering_type);

// From an archived XRAnalysisCoreTableSpec.
TableSpec spec_in(const Plist::Value& archived);

// What the store in `folder` holds. Throws Malformed if nothing says.
TableSpec spec_of_store(const BundleFiles& files, const std::string& folder);

// Throws Malformed where its files are missing or contradict each other.
class Store {
 public:
  // Eight bytes past the end of each row may be read.
  using RowsConsumer = std::function<void(const std::uint8_t* rows, std::size_t count)>;

  Store(const BundleFiles& files, std::string folder);

  const std::vector<StoredColumn>& columns() const { return columns_; }
  BitField field_of(std::string_view mnemonic) const;  // One that holds no value if there is none.
  std::size_t row_size() const { return row_size_; }
  std::optional<std::uint64_t> row_count() const { return row_count_; }

  // Reads up to `most` rows. False if the file ends before its last row; those before are good. After
  // Malformed, none is.
  bool read_rows(std::uint64_t most, unsigned jobs, const RowsConsumer& consume) const;

 private:
  void append_field(std::string_view mnemonic, std::uint32_t size);
  void place_in_topology(std::uint64_t descriptor_type, const std::vector<std::string>& topology_fields);
  void place_as_described(const std::vector<std::string>& topology_fields);
  void place_without_descriptor(const std::vector<std::string>& topology_fields);
  std::uint64_t first_row_position(Bytes header) const;

  const BundleFiles& files_;
  std::string folder_;
  std::vector<StoredColumn> columns_;
  std::size_t row_size_ = 0;
  std::optional<std::uint64_t> row_count_;  // Instruments 8 gives none: its rows end where zeros begin.
};

}  // namespace corr::xctrace
