// The functions of libzip, loaded when a zip is first read. Debian's libzip needs OpenSSL, and loading the
// two at every start would take a quarter of a short run.
#pragma once

#include <zip.h>

#include <string>

namespace corr::xctrace {

struct Libzip {
  decltype(&zip_discard) discard = nullptr;
  decltype(&zip_error_fini) error_fini = nullptr;
  decltype(&zip_error_init) error_init = nullptr;
  decltype(&zip_error_set) error_set = nullptr;
  decltype(&zip_error_strerror) error_strerror = nullptr;
  decltype(&zip_error_to_data) error_to_data = nullptr;
  decltype(&zip_fclose) fclose = nullptr;
  decltype(&zip_file_strerror) file_strerror = nullptr;
  decltype(&zip_fopen_index) fopen_index = nullptr;
  decltype(&zip_fread) fread = nullptr;
  decltype(&zip_get_num_entries) get_num_entries = nullptr;
  decltype(&zip_open_from_source) open_from_source = nullptr;
  decltype(&zip_source_free) source_free = nullptr;
  decltype(&zip_source_function_create) source_function_create = nullptr;
  decltype(&zip_source_seek_compute_offset) source_seek_compute_offset = nullptr;
  decltype(&zip_stat_index) stat_index = nullptr;
  decltype(&zip_stat_init) stat_init = nullptr;
  decltype(&zip_strerror) strerror = nullptr;

  std::string problem;  // If there is one, no function may be called.
};

const Libzip& libzip();

}  // namespace corr::xctrace
